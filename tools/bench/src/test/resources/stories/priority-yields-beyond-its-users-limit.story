# Under priority_first, a job beyond its user's limit loses room to another user's less urgent job.
set preemption=true preemption.total_preemption_per_round=1 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root.a capacity=25
queue root.b capacity=75 heddle.nodes.require=kind=spot user-settings.ann.weight=0.5
node n4 mb=16384
node n5 mb=8192 kind=spot
node n6 mb=8192 kind=spot
job j1 queue=root.b priority=1
ask j1 count=6 mb=4096 near=n6
wait seconds=1
job j3 queue=root.b user=cat
ask j3 count=1 mb=4096

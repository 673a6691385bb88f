# Two users' jobs may use only one node, and the more urgent holds more than its user's share.
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
label x exclusive=false
label y exclusive=false
queue root heddle.am.nodes.require=kind!=spot
queue root.a capacity=100 user-limit-factor=100 minimum-user-limit-percent=25
node n1 mb=16384 vcores=32 rack=0 kind=firm
node n2 mb=16384 vcores=32 rack=1 kind=spot
node n3 mb=16384 vcores=32 rack=2 kind=spot
job j1 queue=root.a user=ann priority=1 heddle.nodes.require=kind!=spot
ask j1 count=2 mb=8192 life=10
job j2 queue=root.a user=cat priority=2
job j3 queue=root.a user=bob heddle.nodes.require=kind!=spot
ask j3 count=48 mb=1024 life=4
relabel n3 label=y
wait seconds=1
restore n1

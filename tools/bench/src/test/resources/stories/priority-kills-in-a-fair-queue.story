# Kills go by priority, and the fair order gives the room back.
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s heddle.scheduler.lending.warm-up=2s
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 lazy-preemption-enabled=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1 ordering-policy.priority-utilization.underutilized-preemption.enabled=true ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms=0
queue root heddle.use-lent-room=true ordering-policy=priority-utilization
queue root.a capacity=100 priority=1 heddle.use-lent-room=true user-limit-factor=1 ordering-policy=fair
node n3 mb=65536 vcores=32 rack=0 kind=spot
node n4 mb=65536 vcores=32 rack=1 kind=firm
node n5 mb=65536 vcores=32 rack=0 kind=firm
node n6 mb=65536 vcores=32 rack=1 kind=firm
node n7 mb=65536 vcores=32 rack=0 kind=spot
node n8 mb=65536 vcores=32 rack=1 kind=spot
job j1 queue=root.a user=bob priority=1 heddle.nodes.require=kind=firm
ask j1 count=64 mb=5632 near=n3
wait seconds=3
job j2 queue=root.a user=cat priority=2 heddle.gang=2
job j5 queue=root.a user=ann priority=5 heddle.gang=2
ask j5 count=32 mb=8192
finish j1 count=16
ask j2 count=2 mb=22528 vcores=16
job j6 queue=root.a user=bob priority=6 heddle.nodes.require=kind=spot heddle.nodes.prefer=kind=spot
ask j6 count=64 mb=8192

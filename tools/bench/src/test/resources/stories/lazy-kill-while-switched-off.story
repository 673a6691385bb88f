# Hadoop's own loop spares victims of the asker's queue, and would overfill the node.
set heddle.scheduler.locality-wait=0
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0 lazy-preemption-enabled=true preemption.select_based_on_reserved_containers=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root heddle.gang.timeout=1m
queue root.a capacity=50 user-limit-factor=1 minimum-user-limit-percent=50
queue root.b capacity=50 user-limit-factor=100
node n2 mb=65536 vcores=16 rack=1 kind=spot
node n3 mb=32768 vcores=16 rack=2 kind=spot
node n4 mb=32768 vcores=16 rack=0 kind=spot
node n5 mb=32768 vcores=16 rack=1 kind=firm
node n6 mb=65536 vcores=16 rack=2 kind=spot
job j4 queue=root.b user=bob priority=4 am=2048 keep=true heddle.nodes.require=kind!=spot heddle.gang=7
job j5 queue=root.a user=ann priority=5 am=2048 heddle.gang=8 heddle.gang.timeout=20s
job j6 queue=root.a user=cat priority=6 am=1024
job j7 queue=root.a user=ann priority=7 am=2048 keep=true heddle.nodes.require=kind!=spot heddle.nodes.prefer=kind=firm heddle.gang=2
job j8 queue=root.a user=ann priority=8 am=1024 heddle.nodes.require=kind=spot heddle.gang=6
wait seconds=2
ask j4 count=9 mb=16384
ask j5 count=8 mb=16384
ask j6 count=64 mb=4096
ask j7 count=2 mb=32768 vcores=8
ask j8 count=6 mb=32768 vcores=4
wait seconds=10
refresh heddle.scheduler.enabled=false

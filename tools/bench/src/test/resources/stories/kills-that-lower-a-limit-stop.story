# Each clearing's kills lower the limit of the light user that it is for.
set policy=pack yarn.scheduler.minimum-allocation-mb=2048
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_ignored_over_capacity=0 lazy-preemption-enabled=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first ordering-policy.priority-utilization.underutilized-preemption.enabled=true ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms=0 ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation=true
queue root ordering-policy=priority-utilization
queue root.a capacity=[memory=196608,vcores=96] maximum-capacity=[memory=196608,vcores=96] priority=1 user-limit-factor=100 minimum-user-limit-percent=50 user-settings.ann.weight=0.5 ordering-policy=fair
node n1 mb=16384 vcores=16 rack=0
node n2 mb=32768 vcores=16 rack=1
node n3 mb=32768 vcores=16 rack=0
node n4 mb=16384 vcores=16 rack=1
node n5 mb=16384 vcores=16 rack=0
node n6 mb=16384 vcores=16 rack=1
job j1 queue=root.a user=bob priority=1 am=2048 keep=true
ask j1 count=48 mb=4096
wait seconds=20
job j2 queue=root.a user=ann priority=2 am=2048 heddle.max-per-rack=4
ask j2 count=2 mb=16384 vcores=4
job j3 queue=root.a user=bob priority=3 am=2048 keep=true heddle.max-per-host=2
ask j3 count=1 mb=32768
wait seconds=2
move j2 queue=root.a
job j4 queue=root.a user=cat priority=4 am=1024 keep=true heddle.max-per-host=1
wait seconds=1
job j5 queue=root.a user=ann priority=5 am=1024 keep=true heddle.max-per-host=2 heddle.max-per-rack=1
ask j5 count=2 mb=16384
wait seconds=2
job j6 queue=root.a user=bob am=1024
ask j6 count=4 mb=4096 vcores=2 near=n6
wait seconds=700
job j7 queue=root.a user=ann am=1024

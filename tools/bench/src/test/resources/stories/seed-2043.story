# The story of a seed that once showed a fault, without turnover.
set yarn.scheduler.minimum-allocation-mb=1
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0 preemption.max_ignored_over_capacity=0
queue root ordering-policy=priority-utilization
queue root.a capacity=25 maximum-capacity=50 user-limit-factor=2 minimum-user-limit-percent=25 user-settings.ann.weight=0.5
queue root.b capacity=75 ordering-policy=priority-utilization
queue root.b.ba capacity=10 maximum-capacity=60 priority=1 user-limit-factor=100 ordering-policy=fair
queue root.b.bb capacity=90 priority=1 user-limit-factor=100 minimum-user-limit-percent=25
node n1 mb=16384 vcores=32 rack=0
node n2 mb=16384 vcores=32 rack=1
node n3 mb=8192 vcores=32 rack=2
node n4 mb=8192 vcores=32 rack=0
node n5 mb=16384 vcores=32 rack=1
node n6 mb=16384 vcores=32 rack=2
break n1
job j1 queue=root.b.ba user=ann
ask j1 count=12 mb=8192 vcores=8
wait seconds=20
job j2 queue=root.b.ba user=cat
ask j2 count=3 mb=8192
wait seconds=1
job j3 queue=root.b.bb user=cat
ask j3 count=1 mb=5632
job j4 queue=root.a user=bob
ask j4 count=3 mb=8192 vcores=16
wait seconds=40

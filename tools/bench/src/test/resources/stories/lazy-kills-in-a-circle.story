# A job for which nothing may be killed must not kill by way of a reservation.
set yarn.scheduler.minimum-allocation-mb=512
set preemption=true preemption.total_preemption_per_round=1 preemption.max_ignored_over_capacity=0 lazy-preemption-enabled=true
queue root.a capacity=50
queue root.a.aa capacity=50 minimum-user-limit-percent=25
queue root.a.ab capacity=50 user-limit-factor=2 minimum-user-limit-percent=25
queue root.b capacity=50
queue root.b.ba capacity=50 user-limit-factor=100
queue root.b.bb capacity=50
node n1 mb=32768
node n2 mb=32768
node n3 mb=32768
node n4 mb=32768
node n5 mb=32768
job j1 queue=root.b.bb
job j2 queue=root.b.ba am=2048 keep=true heddle.gang=5
job j3 queue=root.a.ab user=bob priority=3 am=2048 keep=true heddle.gang=7
job j4 queue=root.b.bb user=bob am=1024 keep=true heddle.gang=2
job j5 queue=root.a.aa user=cat priority=5 am=1024
wait seconds=2
ask j1 count=2 mb=4096 life=10
ask j2 count=5 mb=16384 vcores=32 life=4
ask j3 count=7 mb=8192 life=25
ask j4 count=4 mb=32768 vcores=32 life=25
ask j5 count=10 mb=4096 life=10
job j6 queue=root.a.ab user=cat priority=6
ask j6 count=20 mb=4096 vcores=4 life=10
wait seconds=10
job j7 queue=root.b.ba user=ann priority=7 heddle.gang=3
ask j7 count=5 mb=8192 life=4

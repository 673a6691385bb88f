# Both queues ask for far more than their guarantees, and one owes for its reservation alone.
set heddle.scheduler.reservations.max-per-application=1
set preemption=true preemption.max_wait_before_kill=0 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
label x exclusive=false
queue root.a capacity=10
queue root.a.aa capacity=50
queue root.a.aa.aaa capacity=10 user-limit-factor=100
queue root.a.aa.aab capacity=90 user-limit-factor=100
queue root.a.ab capacity=25 user-limit-factor=100
queue root.a.ac capacity=25 user-limit-factor=100 ordering-policy=fair
queue root.b capacity=90 user-limit-factor=100 ordering-policy=fair
node n4 mb=65536 vcores=32 rack=1
node n5 mb=65536 vcores=32 rack=0
job j2 queue=root.a.aa.aaa user=cat priority=2
ask j2 count=80 mb=4096 vcores=1 life=10
job j4 queue=root.a.ab user=cat priority=4
ask j4 count=2 mb=65536 vcores=32 life=25

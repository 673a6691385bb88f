# Under priority_first, age decides between two users' equal priorities.
set policy=pack heddle.scheduler.same-call-grants=false
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
queue root.a capacity=100 user-limit-factor=100
node n1 mb=32768 vcores=16
node n2 mb=32768 vcores=16
node n3 mb=16384 vcores=16
node n4 mb=16384 vcores=16
node n5 mb=16384 vcores=16
node n6 mb=32768 vcores=16
node n7 mb=16384 vcores=16
node n8 mb=32768 vcores=16
job j1 queue=root.a user=bob heddle.max-per-host=2
job j2 queue=root.a user=bob priority=2 heddle.max-per-host=1
job j3 queue=root.a user=bob priority=3 heddle.max-per-host=1
job j4 queue=root.a user=bob
job j5 queue=root.a user=bob priority=5 heddle.max-per-host=1
job j6 queue=root.a user=ann priority=6 heddle.max-per-host=1
job j7 queue=root.a user=bob priority=7 heddle.max-per-host=1
job j8 queue=root.a user=ann
wait seconds=2
ask j1 count=4 mb=2816 life=10
ask j2 count=4 mb=16384 life=4
ask j3 count=4 mb=16384 life=25
ask j4 count=2 mb=32768 vcores=16 life=4
ask j5 count=32 mb=2816 life=4
ask j6 count=16 mb=16384 life=10
ask j7 count=2 mb=8192 near=n1 life=10
ask j8 count=16 mb=16384 vcores=4 life=10
refresh heddle.scheduler.enabled=false
ask j5 count=2 mb=2816 life=4
finish j5 count=1
wait seconds=10
ask j2 id=2 count=2 mb=4096 life=25
wait seconds=1
finish j7 count=4
refresh heddle.scheduler.enabled=false
kill j6
wait seconds=10
refresh heddle.scheduler.enabled=true
finish j1 count=4
wait seconds=40
wait seconds=1
refresh heddle.scheduler.enabled=true
wait seconds=1
finish j2 count=16
kill j5
wait seconds=4

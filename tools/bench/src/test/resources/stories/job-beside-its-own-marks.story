# Shown a node to reserve, Hadoop would kill the job's own marked containers for it.
set policy=pack
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000 lazy-preemption-enabled=true preemption.preemption-to-balance-queue-after-satisfied.enabled=true preemption.preemption-to-balance-queue-after-satisfied.max-wait-before-kill=6000
queue root.a capacity=50 user-limit-factor=100
queue root.b capacity=50 user-limit-factor=100 ordering-policy=fair
node n1 mb=65536 rack=0
node n2 mb=65536 rack=1
node n3 mb=65536 rack=0
node n4 mb=65536 rack=1
node n5 mb=65536 rack=0
node n6 mb=65536 rack=1
node n7 mb=65536 rack=0
node n8 mb=65536 rack=1
job j2 queue=root.a user=ann priority=2 heddle.gang=2
ask j2 count=128 mb=4096
wait seconds=20
restart
wait seconds=40
job j3 queue=root.b user=ann priority=3 am=1024
ask j3 count=32 mb=16384
wait seconds=1
release j3 count=8

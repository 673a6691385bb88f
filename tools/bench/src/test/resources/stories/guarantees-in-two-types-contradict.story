# One queue is owed memory and the other GPUs, and a kill within a queue tips the balance.
set dominant=true policy=pack
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000 preemption.max_ignored_over_capacity=0 lazy-preemption-enabled=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root.a capacity=25w user-limit-factor=100 minimum-user-limit-percent=50 ordering-policy=fair
queue root.b capacity=75w user-limit-factor=1 minimum-user-limit-percent=25
node n1 mb=8192 vcores=32 gpus=8 rack=0
node n2 mb=16384 vcores=32 gpus=8 rack=1
node n3 mb=16384 vcores=32 gpus=8 rack=0
job j1 queue=root.b user=cat priority=1 am=2048 keep=true
job j2 queue=root.a user=cat am=1024 keep=true
job j3 queue=root.a user=ann priority=3 am=2048 heddle.gang=3
wait seconds=2
ask j1 count=12 mb=1024 gpus=1
ask j2 count=6 mb=8192
ask j3 count=3 mb=4096 vcores=8 gpus=2
job j4 queue=root.b user=ann priority=4 am=2048
ask j4 count=1 mb=1024 vcores=4 gpus=1
job j5 queue=root.b user=cat priority=5 am=1024
ask j5 count=2 mb=16384 near=n2
ask j3 count=3 mb=4096 vcores=8 gpus=2
move j3 queue=root.b
wait seconds=40
job j6 queue=root.a user=cat priority=6 am=2048 keep=true
ask j6 count=4 mb=16384 gpus=8
job j7 queue=root.a user=cat am=2048
ask j7 count=12 mb=1024 gpus=2

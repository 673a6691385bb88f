# What a queue borrows takes it over its maximum in Hadoop's books, which is no reason to kill.
set dominant=true heddle.scheduler.ramp=30s
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s heddle.scheduler.lending.warm-up=2s
set preemption=true preemption.max_wait_before_kill=0 preemption.max_ignored_over_capacity=0 preemption.select_based_on_reserved_containers=true preemption.intra-queue-preemption.enabled=true
queue root.a capacity=50w
queue root.a.aa capacity=50w maximum-capacity=50 heddle.use-lent-room=true user-limit-factor=100 ordering-policy=fair
queue root.a.ab capacity=50w maximum-capacity=75 user-limit-factor=100
queue root.b capacity=50w maximum-capacity=60 heddle.use-lent-room=true user-limit-factor=100
node n1 mb=65536 vcores=32 gpus=8
node n2 mb=65536 vcores=32 gpus=8
node n3 mb=65536 vcores=32
node n4 mb=65536 vcores=32 gpus=8
job j1 queue=root.a.aa user=ann priority=1
ask j1 count=64 mb=4096
wait seconds=20
refresh heddle.scheduler.enabled=false
job j2 queue=root.a.aa user=cat priority=2
ask j2 count=4 mb=2816 gpus=1
job j3 queue=root.a.ab user=cat priority=3
ask j3 count=64 mb=4096 gpus=1 near=n1
wait seconds=10
refresh heddle.scheduler.enabled=true
restate j2
wait seconds=4
refresh heddle.scheduler.enabled=false
silence n2
wait seconds=10
refresh heddle.scheduler.enabled=true
job j4 queue=root.b user=cat priority=4 am=2048
ask j4 count=4 mb=65536
wait seconds=40
refresh heddle.scheduler.enabled=false
release j3 count=8
wait seconds=1
refresh heddle.scheduler.enabled=true
job j5 queue=root.a.ab user=ann am=2048
ask j5 count=2 mb=32768
wait seconds=1
job j6 queue=root.b user=cat priority=6
ask j6 count=1 mb=4096 gpus=1
wait seconds=1
kill j3
refresh heddle.scheduler.enabled=false
ask j4 count=16 mb=65536
refresh heddle.scheduler.enabled=true
job j7 queue=root.a.ab user=cat priority=7 am=1024
leave n4
wait seconds=1

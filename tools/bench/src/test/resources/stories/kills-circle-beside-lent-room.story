# Two queues' reservations have each other's containers killed, through lent room.
set yarn.scheduler.minimum-allocation-mb=512
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s heddle.scheduler.lending.warm-up=2s
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first ordering-policy.priority-utilization.underutilized-preemption.enabled=true ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms=0 ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation=true
queue root heddle.use-lent-room=true ordering-policy=priority-utilization
queue root.a capacity=[memory=131072,vcores=64] user-limit-factor=100
queue root.b capacity=[memory=131072,vcores=64] priority=1
queue root.b.ba capacity=[memory=13107,vcores=6] heddle.use-lent-room=true user-limit-factor=100
queue root.b.bb capacity=[memory=117964,vcores=57] priority=1 heddle.use-lent-room=true auto-create-child-queue.enabled=true leaf-queue-template.capacity=[memory=58982,vcores=28] leaf-queue-template.maximum-am-resource-percent=1 leaf-queue-template.user-limit-factor=100
set queue-mappings=u:dan:bb.dan,u:eve:bb.eve
node n1 mb=65536 vcores=32
node n2 mb=65536 vcores=32
node n3 mb=65536 vcores=32
node n4 mb=65536 vcores=32
job j1 queue=root.a user=cat priority=1 am=1024 keep=true
ask j1 count=1 mb=8192
job j2 user=eve priority=2 am=2048
ask j2 count=2 mb=45056 vcores=32
wait seconds=40
job j3 queue=root.b.ba user=cat priority=3 am=1024 keep=true
ask j3 count=4 mb=8192
finish j1 count=2
job j4 queue=root.b.ba user=ann priority=4 am=1024
ask j4 count=32 mb=8192 near=n3
wait seconds=10
finish j3 count=2
wait seconds=1
job j5 queue=root.a user=ann priority=5 am=2048
ask j5 count=32 mb=8192
job j6 queue=root.a user=ann am=2048
ask j6 count=4 mb=32768
wait seconds=1
job j7 queue=root.a user=bob priority=7 am=2048
ask j7 count=32 mb=8192
silence n1
job j8 user=eve priority=8 am=1024
ask j8 count=32 mb=8192
node n5 mb=65536 vcores=32

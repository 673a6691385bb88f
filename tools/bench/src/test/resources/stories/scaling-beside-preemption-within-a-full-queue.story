# At its queue's maximum, j5 gains only what j4 loses.
set yarn.scheduler.minimum-allocation-mb=1 heddle.scheduler.reservations.max-per-application=1
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
queue root.a capacity=[memory=28672,vcores=112] maximum-capacity=[memory=86016,vcores=336] user-limit-factor=100
queue root.b capacity=[memory=86016,vcores=336] maximum-capacity=[memory=86016,vcores=336] auto-create-child-queue.enabled=true leaf-queue-template.capacity=[memory=43008,vcores=168] leaf-queue-template.maximum-am-resource-percent=1 leaf-queue-template.user-limit-factor=100
set queue-mappings=u:dan:b.dan,u:eve:b.eve
node n1 mb=16384
node n2 mb=16384
node n3 mb=16384
node n4 mb=16384
node n5 mb=16384
node n6 mb=16384
node n7 mb=16384
job j1 user=dan am=1024
ask j1 count=42 mb=2048
wait seconds=20
job j2 user=dan priority=2 am=1024 keep=true
ask j2 count=56 mb=2048 vcores=8
wait seconds=20
ask j2 count=28 mb=2048 vcores=8
job j3 queue=root.a user=bob am=1024 keep=true
ask j3 count=56 mb=2048
wait seconds=700
job j4 queue=root.a user=ann priority=4 am=1024
ask j4 count=4 mb=4096
leave n1
wait seconds=4
job j5 queue=root.a user=bob priority=5 am=1024
ask j5 count=14 mb=8192
wait seconds=1

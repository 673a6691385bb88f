# The second absolute queue has its template's amounts, though the cluster has grown since the first.
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0
queue root.a capacity=[memory=196608,vcores=96] maximum-capacity=[memory=294912,vcores=144]
queue root.a.aa capacity=[memory=98304,vcores=48] user-limit-factor=100 ordering-policy=fair
queue root.a.ab capacity=[memory=49152,vcores=24] auto-create-child-queue.enabled=true leaf-queue-template.capacity=[memory=24576,vcores=12] leaf-queue-template.maximum-am-resource-percent=1 leaf-queue-template.user-limit-factor=100
set queue-mappings=u:dan:ab.dan,u:eve:ab.eve
queue root.a.ac capacity=[memory=49152,vcores=24] user-limit-factor=100
queue root.b capacity=[memory=196608,vcores=96] maximum-capacity=[memory=294912,vcores=144]
queue root.b.ba capacity=[memory=98304,vcores=48] maximum-capacity=[memory=147456,vcores=72] user-limit-factor=100
queue root.b.bb capacity=[memory=49152,vcores=24] maximum-capacity=[memory=147456,vcores=72] user-limit-factor=100
queue root.b.bc capacity=[memory=49152,vcores=24] maximum-capacity=[memory=147456,vcores=72] user-limit-factor=100 ordering-policy=fair
node n1 mb=65536 vcores=32
node n2 mb=65536 vcores=32
node n3 mb=65536 vcores=32
node n4 mb=65536 vcores=32
node n5 mb=65536 vcores=32
node n6 mb=65536 vcores=32
job j1 user=eve am=1024 keep=true
ask j1 count=2 mb=16384
wait seconds=2
job j2 queue=root.b.ba user=ann am=1024
wait seconds=4
job j3 queue=root.b.bb user=bob am=1024
ask j3 count=4 mb=32768
node n7 mb=65536 vcores=32
job j4 user=dan am=1024
ask j4 count=3 mb=32768 vcores=16
wait seconds=10

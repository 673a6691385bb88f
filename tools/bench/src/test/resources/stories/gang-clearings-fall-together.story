# The debt pays for only some of a gang's clearings, so none of them kills.
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000 preemption.max_ignored_over_capacity=0
queue root.a capacity=[memory=45875,vcores=11] heddle.gang.timeout=1m user-limit-factor=100
queue root.b capacity=[memory=412876,vcores=100]
queue root.b.ba capacity=[memory=206438,vcores=50] user-limit-factor=100 ordering-policy=fair
queue root.b.bb capacity=[memory=103219,vcores=25]
queue root.b.bb.bba capacity=[memory=51609,vcores=12] user-limit-factor=100
queue root.b.bb.bbb capacity=[memory=51609,vcores=12] disable_preemption=true user-limit-factor=100
queue root.b.bc capacity=[memory=103219,vcores=25] auto-create-child-queue.enabled=true leaf-queue-template.capacity=[memory=51609,vcores=12] leaf-queue-template.maximum-am-resource-percent=1 leaf-queue-template.user-limit-factor=100
set queue-mappings=u:dan:bc.dan,u:eve:bc.eve
node n1 mb=65536 vcores=16 rack=0
node n2 mb=65536 vcores=16 rack=1
node n3 mb=65536 vcores=16 rack=0
node n4 mb=65536 vcores=16 rack=1
node n5 mb=65536 vcores=16 rack=0
node n6 mb=65536 vcores=16 rack=1
job j1 user=dan am=2048
ask j1 count=28 mb=16384
wait seconds=20
job j3 queue=root.b.bb.bba user=cat am=2048 heddle.gang=5
ask j3 count=7 mb=16384
job j4 queue=root.b.bb.bbb user=bob am=2048 heddle.gang=9
ask j4 count=7 mb=65536
move j3 queue=root.b.bb.bbb

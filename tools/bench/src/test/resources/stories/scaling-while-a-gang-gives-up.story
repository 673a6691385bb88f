# The room that j1 gains comes from a gang that has timed out, and not from new hosts.
set dominant=true policy=pack heddle.scheduler.locality-wait=10s
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 lazy-preemption-enabled=true preemption.select_based_on_reserved_containers=true
queue root heddle.am.nodes.require=kind!=spot
queue root.a capacity=[memory=65536,vcores=64,yarn.io/gpu=32] maximum-capacity=[memory=65536,vcores=64,yarn.io/gpu=32] heddle.nodes.require=kind=firm
queue root.a.aa capacity=[memory=16384,vcores=16,yarn.io/gpu=8] heddle.nodes.require=kind=spot user-limit-factor=100 ordering-policy=fair
queue root.a.ab capacity=[memory=49152,vcores=48,yarn.io/gpu=24] user-limit-factor=100
queue root.b capacity=[memory=65536,vcores=64,yarn.io/gpu=32] maximum-capacity=[memory=98304,vcores=96,yarn.io/gpu=48] heddle.max-per-host=2 heddle.nodes.require=kind=spot auto-create-child-queue.enabled=true leaf-queue-template.capacity=[memory=32768,vcores=32,yarn.io/gpu=16] leaf-queue-template.maximum-am-resource-percent=1 leaf-queue-template.user-limit-factor=100
set queue-mappings=u:dan:b.dan,u:eve:b.eve
node n1 mb=16384 vcores=16 gpus=8 rack=0 kind=firm
node n2 mb=16384 vcores=16 rack=1 kind=spot
node n3 mb=16384 vcores=16 gpus=8 rack=2 kind=spot
node n4 mb=16384 vcores=16 gpus=8 rack=0 kind=spot
node n5 mb=16384 vcores=16 gpus=8 rack=1 kind=spot
node n6 mb=16384 vcores=16 rack=2 kind=spot
node n7 mb=16384 vcores=16 rack=0 kind=spot
node n8 mb=16384 vcores=16 gpus=8 rack=1 kind=spot
job j1 user=eve am=2048
ask j1 count=12 mb=1024 gpus=4
wait seconds=20
job j2 user=eve am=1024 keep=true heddle.gang=2
ask j2 count=16 mb=1024 vcores=4 gpus=4
wait seconds=20
job j3 user=eve am=2048 heddle.gang=7
ask j3 count=7 mb=1024 gpus=4
job j4 user=eve am=2048 keep=true heddle.nodes.require=kind=firm heddle.gang=2
ask j4 count=2 mb=4096 near=n2
finish j4 count=4
job j5 queue=root.a.ab user=cat am=2048
ask j5 count=2 mb=1024 gpus=2

# A kill would lower the limit of the user whom it is for below what that user holds.
set preemption=true preemption.intra-queue-preemption.enabled=true
queue root heddle.am.nodes.require=kind=firm
queue root.a capacity=100 minimum-user-limit-percent=25 user-settings.ann.weight=0.5
job j1 queue=root.a heddle.nodes.prefer=kind=spot
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536 vcores=32 kind=firm
node n4 mb=65536 vcores=32 kind=spot
node n5 mb=65536 vcores=32
node n6 mb=65536 vcores=32 kind=firm
node n7 mb=65536 vcores=32 kind=spot
job j2 queue=root.a user=bob am=1024 heddle.gang=2
job j3 queue=root.a user=bob heddle.max-per-host=1 heddle.nodes.require=kind=firm
job j4 queue=root.a user=cat am=1024 keep=true heddle.max-per-host=2 heddle.max-per-rack=1 heddle.nodes.require=kind=firm
job j5 queue=root.a user=ann
job j6 queue=root.a user=bob am=1024 heddle.max-per-host=1
ask j1 count=8 mb=32768
ask j2 count=4 mb=16384
ask j3 count=4 mb=32768 vcores=8
ask j4 count=16 mb=32768
ask j5 count=4 mb=32768
ask j6 count=2 mb=32768

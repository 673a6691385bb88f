# Nodes are cleared within one queue round after round, while another queue's gang waits within its guarantee.
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.max-allowable-limit=1
queue root heddle.am.nodes.require=kind=firm
queue root.a capacity=[memory=40960,vcores=80] user-limit-factor=2 user-settings.ann.weight=0.5
queue root.b capacity=[memory=20480,vcores=40] heddle.nodes.prefer=kind=spot user-limit-factor=100 minimum-user-limit-percent=25
queue root.c capacity=[memory=20480,vcores=40]
queue root.c.ca capacity=[memory=10240,vcores=20] user-limit-factor=100 minimum-user-limit-percent=25 user-settings.ann.weight=0.5 ordering-policy=fair
queue root.c.cb capacity=[memory=10240,vcores=20] user-limit-factor=100 minimum-user-limit-percent=25
node n1 mb=16384 vcores=32
node n2 mb=16384 vcores=32 kind=spot
node n3 mb=16384 vcores=32 kind=spot
node n4 mb=16384 vcores=32 kind=firm
node n5 mb=16384 vcores=32 kind=firm
job j2 queue=root.b user=cat priority=2 am=2048
ask j2 count=60 mb=1024
job j3 queue=root.b user=cat priority=3 am=1024 heddle.gang=7 heddle.gang.timeout=20s
ask j3 count=80 mb=1024
job j4 queue=root.c.cb user=ann heddle.nodes.prefer=kind!=spot heddle.gang=6 heddle.gang.timeout=24h
ask j4 count=6 mb=1024

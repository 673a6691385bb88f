# What the maximum leaves goes to j2, which has reserved it and needs another host, and not to j1.
queue root.a capacity=[memory=49152,vcores=48]
queue root.b capacity=[memory=49152,vcores=48] maximum-capacity=[memory=73728,vcores=72]
queue root.b.ba capacity=[memory=24576,vcores=24]
queue root.b.bb capacity=[memory=12288,vcores=12] auto-create-child-queue.enabled=true
set queue-mappings=u:dan:bb.dan,u:eve:bb.eve
queue root.b.bc capacity=[memory=12288,vcores=12] heddle.nodes.require=kind=firm user-limit-factor=100 minimum-user-limit-percent=50 ordering-policy=fair
node n1 mb=16384 vcores=16 kind=firm
node n2 mb=16384
node n4 mb=16384 vcores=16 rack=0
job j1 queue=root.b.bc user=bob am=2048
ask j1 count=24 mb=4096
job j2 user=eve am=1024 heddle.max-per-host=2 heddle.nodes.require=kind!=spot
ask j2 count=12 mb=4096
job j3 queue=root.a user=bob am=2048 heddle.gang=6
move j2 queue=root.b.bc

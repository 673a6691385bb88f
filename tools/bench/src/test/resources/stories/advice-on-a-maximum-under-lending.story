# The advised maximum must do without lent room too.
set yarn.scheduler.minimum-allocation-mb=1
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s
queue root heddle.am.nodes.require=kind=firm heddle.use-lent-room=true
queue root.a capacity=10 heddle.nodes.prefer=kind=firm user-limit-factor=2
queue root.b capacity=90 maximum-capacity=90
node n1 mb=16384 kind=firm
node n2 mb=16384
node n3 mb=16384
job j1 queue=root.b am=2048
ask j1 count=24 mb=1408
job j2 queue=root.b am=1024
ask j2 count=1 mb=16384
job j3 queue=root.a
ask j3 count=3 mb=4096

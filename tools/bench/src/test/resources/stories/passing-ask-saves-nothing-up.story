# The less urgent ask has a turn only because a rule lets it pass the urgent one.
set yarn.scheduler.minimum-allocation-mb=2048
queue root heddle.am.nodes.require=kind=firm
queue root.a capacity=100
queue root.a.aa capacity=10 heddle.am.nodes.require=kind=firm user-limit-factor=100
queue root.a.ab capacity=90
queue root.a.ab.aba capacity=50 user-limit-factor=100 ordering-policy=fair
queue root.a.ab.abb capacity=50 heddle.nodes.require=kind=spot user-limit-factor=100
node n2 mb=65536 rack=1 kind=firm
node n3 mb=65536 rack=0 kind=firm
node n4 mb=65536 rack=1 kind=spot
job j1 queue=root.a.aa user=ann priority=1
job j2 queue=root.a.aa user=ann priority=2 am=1024 keep=true
ask j2 count=2 mb=32768
job j3 queue=root.a.ab.abb user=cat priority=3 am=2048
ask j3 count=1 mb=65536
ask j3 id=2 count=4 mb=32768 priority=0
job j8 queue=root.a.ab.aba user=bob priority=8 am=2048 keep=true
ask j8 count=48 mb=5632

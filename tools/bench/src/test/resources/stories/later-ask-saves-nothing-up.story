# The large ask has a turn only because a rule lets it pass the first, of the same priority.
set reservations-continue-look-all-nodes=false heddle.scheduler.pass.max-containers=1 heddle.scheduler.locality-wait=10s
queue root heddle.am.nodes.require=kind=firm
queue root.a capacity=25 maximum-capacity=75
queue root.a.aa capacity=50 user-limit-factor=100
queue root.a.ab capacity=25 maximum-capacity=75 heddle.max-per-host=2 user-limit-factor=100 ordering-policy=fair
queue root.a.ac capacity=25 heddle.am.nodes.require=kind=spot user-limit-factor=100
queue root.b capacity=75 maximum-capacity=75 user-limit-factor=100
node n1 mb=32768 vcores=16 rack=0 kind=firm
node n2 mb=32768 vcores=16 rack=1 kind=spot
node n3 mb=32768 vcores=16 rack=2 kind=firm
job j1 queue=root.a.aa user=cat am=2048 heddle.nodes.require=kind!=spot
ask j1 count=36 mb=2048 vcores=1 life=10
move j1 queue=root.b
wait seconds=1
ask j1 id=3 count=0 mb=32768 priority=0 life=4
wait seconds=40
wait seconds=2
job j3 queue=root.b user=bob heddle.max-per-host=1
ask j3 count=1 mb=2048 vcores=1 life=25
wait seconds=1
ask j1 id=2 count=4 mb=16384 life=25
wait seconds=1

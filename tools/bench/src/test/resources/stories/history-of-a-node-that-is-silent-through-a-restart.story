# A node that was silent through a restart comes back only as its job ends. Its containers count for all that time.
set yarn.scheduler.minimum-allocation-mb=32
queue root auto-queue-creation-v2.enabled=true
queue root.a capacity=100w maximum-capacity=100 user-limit-factor=100 ordering-policy=fair
job j1 queue=root.team.sub user=cat
node n1 mb=16384 rack=0
node n2 mb=16384 rack=1
node n3 mb=16384 rack=2
node n4 mb=16384 rack=0
job j2 queue=root.a user=bob
ask j2 count=16 mb=1408
wait seconds=3
silence n4
job j6 queue=root.a user=bob
restart
job j7 queue=root.new user=cat

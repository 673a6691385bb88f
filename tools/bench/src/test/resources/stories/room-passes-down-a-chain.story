# A queue gains by kills and loses the gain to a third. That is no circle, so it is not paused.
set preemption=true
queue root.a capacity=25w auto-queue-creation-v2.enabled=true
queue root.a.aa capacity=25w user-limit-factor=100
queue root.a.ab capacity=75w user-limit-factor=100
queue root.b capacity=75w user-limit-factor=100 ordering-policy=fair
set root.heddle.order=least-work
node n1 mb=65536 vcores=16 rack=0
node n2 mb=65536 vcores=16 rack=1
node n3 mb=65536 vcores=16 rack=2
node n4 mb=65536 vcores=16 rack=0
node n5 mb=65536 vcores=16 rack=1
node n6 mb=65536 vcores=16 rack=2
node n7 mb=65536 vcores=16 rack=0
job j1 queue=root.a.aa user=bob priority=1
ask j1 count=112 mb=4096
wait seconds=20
job j2 queue=root.a.new user=ann priority=2
ask j2 count=56 mb=4096 life=25
wait seconds=2
job j3 queue=root.a.aa user=bob priority=3
ask j3 count=14 mb=22528 vcores=4
release j1 count=8
wait seconds=4
job j4 queue=root.b user=ann
ask j4 count=3 mb=32768 vcores=4 life=25
wait seconds=2
job j5 queue=root.a.ab user=ann
ask j5 count=1 mb=32768
job j8 queue=root.b user=ann priority=8
ask j8 count=112 mb=4096 vcores=1
wait seconds=40
restate j8
wait seconds=10

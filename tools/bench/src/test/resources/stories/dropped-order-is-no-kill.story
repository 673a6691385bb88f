# An order to kill is dropped for want of a warning, so the master has left no room unused.
set dominant=true
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.max-allowable-limit=1
queue root.a capacity=50 user-limit-factor=100
queue root.b capacity=50 user-limit-factor=100
node n1 mb=16384 vcores=32 rack=0
node n2 mb=16384 vcores=32 rack=1
node n3 mb=16384 vcores=32 rack=2
node n4 mb=16384 vcores=32 rack=0
node n5 mb=16384 vcores=32 rack=1
node n6 mb=16384 vcores=32 rack=2
job j1 queue=root.a user=bob am=1024
ask j1 count=24 mb=1024 vcores=1
wait seconds=3
job j2 queue=root.a user=cat am=1024
ask j2 count=96 mb=1024
wait seconds=20
job j3 queue=root.a user=ann am=1024
ask j3 count=6 mb=2816 life=25
wait seconds=1
break n6
wait seconds=40
refresh root.b.heddle.max-per-host=3
job j5 queue=root.b user=cat am=2048 keep=true
ask j5 count=2 mb=2816
wait seconds=10
job j6 queue=root.b user=cat am=1024
wait seconds=40

# The cap keeps the first ask from reserving, and Hadoop would never come to the larger one.
set yarn.scheduler.minimum-allocation-mb=512
queue root.a capacity=10 maximum-capacity=75 user-limit-factor=100 ordering-policy=fair
queue root.b capacity=90 user-limit-factor=100
node n1 mb=65536 rack=0
node n2 mb=32768 rack=1
node n3 mb=65536 rack=0
node n4 mb=65536 rack=1
node n5 mb=32768 rack=0
node n6 mb=65536 rack=1
node n7 mb=32768 rack=0
node n8 mb=32768 rack=1
job j1 queue=root.b user=bob am=1024 keep=true
ask j1 count=32 mb=8192 vcores=4
wait seconds=20
job j2 queue=root.b user=ann am=2048 keep=true heddle.max-per-host=1
ask j2 count=64 mb=8192 vcores=8
wait seconds=20
job j3 queue=root.a user=ann am=1024 heddle.max-per-host=1
ask j3 count=1 mb=8192
job j4 queue=root.b user=cat am=2048 keep=true heddle.max-per-host=1
ask j4 count=32 mb=8192
wait seconds=4
release j4 count=1
wait seconds=4
ask j4 id=3 count=32 mb=16384 priority=1
wait seconds=40
finish j1 count=2
finish j2 count=1
wait seconds=2
finish j2 count=2
wait seconds=4
fail j3
wait seconds=10
ask j3 count=16 mb=8192
release j1 count=2
wait seconds=1
job j5 queue=root.b user=ann am=2048 heddle.max-per-host=1
wait seconds=1
job j6 queue=root.a user=ann am=1024 heddle.max-per-host=2
ask j6 count=64 mb=8192
job j7 queue=root.b user=bob am=1024
wait seconds=1

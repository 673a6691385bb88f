# Fair order would put the gang first for one member only, so it is not advised.
queue root.a capacity=50w
queue root.b capacity=50w user-limit-factor=100
node n1 mb=32768
node n2 mb=32768 vcores=16 rack=1
node n3 mb=32768 vcores=16 rack=2
node n4 mb=32768 vcores=16 rack=0
node n5 mb=16384 vcores=16 rack=1
job j1 queue=root.b user=bob priority=1 am=2048
ask j1 count=15 mb=8192
job j2 queue=root.b user=bob priority=2 am=1024 heddle.gang=3
ask j2 count=20 mb=5632
job j3 queue=root.b user=bob priority=3 am=2048 keep=true
ask j3 count=1 mb=32768

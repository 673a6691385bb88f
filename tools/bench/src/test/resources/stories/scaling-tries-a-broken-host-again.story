# n2 is marked while it is barred, and wanted once the bar has ended.
set heddle.scheduler.autoscale.horizon=1m
queue root.a capacity=50 user-limit-factor=2
queue root.b capacity=50
queue root.b.ba capacity=10 user-limit-factor=100
queue root.b.bb capacity=90 user-limit-factor=1 minimum-user-limit-percent=25
node n1 mb=65536 rack=0
node n2 mb=65536 rack=1
node n3 mb=65536 rack=0
break n2
job j1 queue=root.b.ba user=cat
job j2 queue=root.b.ba user=bob priority=2
job j3 queue=root.a user=ann
wait seconds=2
ask j1 count=24 mb=8192
ask j2 count=24 mb=8192
ask j3 count=3 mb=32768
leave n3
wait seconds=2

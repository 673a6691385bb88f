# What j4 has borrowed counts against its queue's maximum, so the partition must grow for that too.
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s
set preemption=true
queue root.a capacity=10 maximum-capacity=50 heddle.use-lent-room=true user-limit-factor=100
queue root.b capacity=90
node n1 mb=32768
node n2 mb=32768
node n5 mb=32768
job j4 queue=root.a
ask j4 count=24 mb=8192 vcores=4
job j5 queue=root.b user=cat priority=5 am=2048 keep=true
ask j5 count=12 mb=8192

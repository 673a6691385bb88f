# Under fair order, a job that is behind now may come first.
set yarn.scheduler.minimum-allocation-mb=1 heddle.scheduler.ramp=10s
queue root ordering-policy=priority-utilization
queue root.a capacity=25 heddle.gang.timeout=1m user-limit-factor=100 ordering-policy=fair
queue root.b capacity=75 priority=1 ordering-policy=priority-utilization
queue root.b.ba capacity=25 heddle.gang.timeout=1m user-limit-factor=100
queue root.b.bb capacity=75 priority=1 user-limit-factor=100 ordering-policy=fair
node n1 mb=65536 vcores=16
node n2 mb=65536 vcores=16
node n3 mb=65536 vcores=16
node n4 mb=65536 vcores=16
node n5 mb=65536 vcores=16
job j1 queue=root.b.ba user=ann priority=1 am=1024
ask j1 count=40 mb=4096 life=10
wait seconds=3
job j2 queue=root.b.ba user=ann priority=2 am=1024 keep=true heddle.gang=2
ask j2 count=80 mb=2816 life=25
wait seconds=3
job j3 queue=root.a user=bob priority=3
ask j3 count=80 mb=4096 life=10
wait seconds=4
job j4 queue=root.b.bb user=cat priority=4
ask j4 count=4 mb=4096 life=25
wait seconds=2
job j5 queue=root.b.ba user=cat priority=5 am=2048
ask j5 count=40 mb=4096 life=10
wait seconds=2

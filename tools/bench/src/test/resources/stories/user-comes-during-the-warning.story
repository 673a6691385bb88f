# A second user becomes active, so the gang's user could no longer have it all.
set yarn.scheduler.minimum-allocation-mb=32 heddle.scheduler.same-call-grants=false
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0
queue root.a capacity=50 user-limit-factor=100 minimum-user-limit-percent=25 user-settings.ann.weight=0.5 ordering-policy=fair
queue root.b capacity=50
queue root.b.ba capacity=10 maximum-capacity=75 user-limit-factor=2 minimum-user-limit-percent=50
queue root.b.bb capacity=90 user-limit-factor=100 minimum-user-limit-percent=25
node n1 mb=65536 vcores=16
node n2 mb=65536 vcores=16
node n3 mb=65536 vcores=16
node n4 mb=65536 vcores=16
node n5 mb=65536 vcores=16
job j2 queue=root.a user=cat am=1024 keep=true heddle.gang=5
ask j2 count=28 mb=16384
job j3 queue=root.b.bb user=bob priority=3 am=2048 keep=true heddle.gang=7
ask j3 count=9 mb=16384
job j4 queue=root.b.bb user=ann priority=4 am=2048 keep=true heddle.gang=9 heddle.gang.timeout=20s
ask j4 count=9 mb=32768 vcores=8
job j5 queue=root.b.ba user=ann priority=5 am=1024
ask j5 count=2 mb=65536 vcores=8
job j6 queue=root.b.bb user=bob priority=6 am=2048 heddle.gang=7
ask j6 count=1 mb=11264 vcores=4

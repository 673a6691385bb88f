# A job is moved to a fair queue that cannot admit it, releases a container there, and ends.
set dominant=true heddle.scheduler.pass.max-containers=1 heddle.scheduler.reservations.max-per-application=2 heddle.scheduler.autoscale.horizon=1m
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0 preemption.max_ignored_over_capacity=0
label x exclusive=false
label y
queue root.a capacity=10
queue root.a.aa capacity=50 user-limit-factor=2 minimum-user-limit-percent=50
queue root.a.ab capacity=50
queue root.a.ab.aba capacity=50 user-limit-factor=2 ordering-policy=fair
queue root.a.ab.abb capacity=25 user-limit-factor=1 minimum-user-limit-percent=50 ordering-policy=fair
queue root.a.ab.abc capacity=25 user-limit-factor=100 minimum-user-limit-percent=50
queue root.b capacity=90 user-limit-factor=100
set root.a.aa.heddle.order=least-work
node n1 mb=16384 vcores=16 rack=0
node n2 mb=16384 vcores=16 rack=1
node n3 mb=16384 vcores=16 rack=2
job j1 queue=root.a.ab.abc user=bob am=1024
job j2 queue=root.b user=cat am=2048 heddle.gang=5 heddle.gang.timeout=24h
wait seconds=2
ask j1 count=1 mb=8192 vcores=8
wait seconds=1
job j5 queue=root.a.ab.abb user=bob am=1024 heddle.gang=5
ask j5 count=1 mb=8192 label=y
wait seconds=10
move j1 queue=root.a.ab.abb
job j6 queue=root.a.ab.abc user=ann am=2048 heddle.gang=3
ask j6 count=3 mb=8192
release j1 count=8
wait seconds=40
ask j5 count=5 mb=8192 label=y

# The story of a seed that once showed a fault, without turnover.
set policy=pack heddle.scheduler.ramp=10s
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1
queue root auto-queue-creation-v2.enabled=true
queue root.a capacity=50w user-limit-factor=1 minimum-user-limit-percent=25
queue root.b capacity=25w heddle.gang.timeout=5m auto-queue-creation-v2.enabled=true
queue root.b.ba capacity=10w user-limit-factor=2
queue root.b.bb capacity=90w
queue root.b.bb.bba capacity=50w user-limit-factor=1 minimum-user-limit-percent=25 user-settings.ann.weight=0.5
queue root.b.bb.bbb capacity=50w disable_preemption=true user-limit-factor=100 minimum-user-limit-percent=25 ordering-policy=fair
queue root.c capacity=25w user-limit-factor=1 minimum-user-limit-percent=25
node n1 mb=16384 vcores=16 rack=0
node n2 mb=16384 vcores=16 rack=1
node n3 mb=16384 vcores=16 rack=0
job j1 queue=root.new user=bob
ask j1 count=6 mb=4096
wait seconds=20
job j2 queue=root.new user=cat heddle.gang=5
ask j2 count=12 mb=4096
wait seconds=3
finish j2 count=4
wait seconds=1
job j3 queue=root.b.bb.bba user=ann heddle.gang=3
ask j3 count=5 mb=4096
job j4 queue=root.team.sub user=cat
ask j4 count=2 mb=4096
job j5 queue=root.b.team.sub user=bob heddle.gang=3
ask j5 count=3 mb=8192
ask j1 id=3 count=12 mb=4096 priority=2
wait seconds=1
finish j3 count=1

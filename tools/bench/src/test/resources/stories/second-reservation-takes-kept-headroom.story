# A gang that has a reservation must not make another from the headroom that kills have freed for someone else.
set policy=pack yarn.scheduler.minimum-allocation-mb=512 heddle.scheduler.autoscale.horizon=1m
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_ignored_over_capacity=0
queue root.a capacity=10w maximum-capacity=75 user-limit-factor=100 ordering-policy=fair
queue root.b capacity=90w maximum-capacity=90 heddle.gang.timeout=5m auto-queue-creation-v2.enabled=true auto-queue-creation-v2.parent-template.heddle.nodes.require=kind=firm
queue root.b.ba capacity=50w user-limit-factor=100
queue root.b.bb capacity=50w user-limit-factor=100
node n1 mb=32768 vcores=16 kind=firm
node n2 mb=65536 vcores=16 kind=firm
node n3 mb=65536 vcores=16 kind=firm
node n4 mb=65536 vcores=16 kind=spot
node n5 mb=65536 vcores=16 kind=spot
node n6 mb=32768 vcores=16 kind=spot
job j1 queue=root.a user=ann heddle.nodes.prefer=kind!=spot
ask j1 count=24 mb=16384
wait seconds=4
job j2 queue=root.b.bb user=cat priority=2 heddle.nodes.require=kind!=spot heddle.gang=2
ask j2 count=2 mb=32768 vcores=4
wait seconds=1
stall j2
job j3 queue=root.b.team.sub user=cat priority=3
ask j3 count=4 mb=32768
wait seconds=10
job j4 queue=root.b.bb user=bob priority=4 heddle.gang=5
ask j4 count=5 mb=22528
wait seconds=2
wait seconds=4
job j6 queue=root.a user=ann priority=6
ask j6 count=2 mb=4096
finish j6 count=1
wait seconds=1
job j7 queue=root.b.new user=ann priority=7
ask j7 count=2 mb=32768 vcores=4

# The sibling's room goes to another branch, unless a node is held.
set yarn.scheduler.minimum-allocation-mb=512
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root.a capacity=50 user-limit-factor=100 minimum-user-limit-percent=50 user-settings.ann.weight=0.5
queue root.b capacity=25
queue root.b.ba capacity=50 maximum-capacity=75
queue root.b.ba.baa capacity=25 user-limit-factor=100
queue root.b.ba.bab capacity=75 user-limit-factor=100 ordering-policy=fair
queue root.b.bb capacity=25 user-limit-factor=100 minimum-user-limit-percent=50
queue root.b.bc capacity=25 user-limit-factor=100 ordering-policy=fair
queue root.c capacity=25 maximum-capacity=60 user-limit-factor=100
node n1 mb=32768 rack=0
node n2 mb=32768 rack=1
node n3 mb=32768 rack=0
node n4 mb=32768 rack=1
node n5 mb=32768 rack=0
job j1 queue=root.b.bc user=ann
ask j1 count=20 mb=8192
job j2 queue=root.b.ba.baa user=bob
ask j2 count=2 mb=8192 life=10
job j3 queue=root.c user=ann
job j4 queue=root.c user=cat
ask j4 count=80 mb=2048
wait seconds=1

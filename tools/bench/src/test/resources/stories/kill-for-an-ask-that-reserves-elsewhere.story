# The ask that a kill was for must take its room, not reserve another node.
set dominant=true
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=3000
queue root ordering-policy=priority-utilization
queue root.a capacity=50 user-limit-factor=100
queue root.b capacity=25
queue root.c capacity=25 priority=1
queue root.c.ca capacity=25 maximum-capacity=50 user-limit-factor=100
queue root.c.cb capacity=75
node n1 mb=32768 gpus=8
node n2 mb=32768 gpus=8
node n3 mb=32768 gpus=8
node n4 mb=32768 gpus=8
node n5 mb=32768 gpus=8
node n6 mb=32768 gpus=8
node n7 mb=32768 gpus=8
job j1 queue=root.a
ask j1 count=14 mb=8192
wait seconds=1
job j2 queue=root.a
ask j2 count=14 mb=8192
job j3 queue=root.b
ask j3 count=1 mb=5632
job j4 queue=root.c.cb
ask j4 count=14 mb=5632
move j4 queue=root.c.ca
wait seconds=700

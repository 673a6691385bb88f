# The headroom that a kill frees must not go to another job's reservation.
set dominant=true
set preemption=true preemption.total_preemption_per_round=1
queue root.a capacity=10 user-limit-factor=100
queue root.b capacity=90
queue root.b.ba capacity=25 user-limit-factor=100
queue root.b.bb capacity=75
node n1 mb=65536 gpus=8
node n2 mb=65536 gpus=8
node n3 mb=65536 gpus=8
job j1 queue=root.a am=1024
job j2 queue=root.b.ba am=1024
job j3 queue=root.b.bb
job j5 queue=root.b.ba
ask j1 count=2 mb=4096 gpus=4
ask j2 count=1 mb=4096 gpus=8
ask j3 count=1 mb=4096 gpus=4 near=n1
ask j5 count=2 mb=32768 gpus=4
job j6 queue=root.b.ba user=bob
ask j6 count=1 mb=4096 gpus=4
ask j3 id=2 count=5 mb=22528

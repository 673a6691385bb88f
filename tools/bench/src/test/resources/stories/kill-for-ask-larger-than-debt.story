# Nothing is killed for a container that is larger than what its queue is owed.
set preemption=true preemption.intra-queue-preemption.enabled=true
queue root.a capacity=50
queue root.a.aa capacity=50
queue root.a.ab capacity=50
queue root.b capacity=50 user-limit-factor=100
node n1 mb=16384
node n2 mb=16384
node n4 mb=16384
job j1 queue=root.b
ask j1 count=16 mb=4096
job j2 queue=root.a.ab
ask j2 count=2 mb=8192

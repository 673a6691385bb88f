# A queue that Hadoop kills in anyway has no margin against a guarantee.
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root.a capacity=50
queue root.b capacity=50
node n1 mb=65536
node n2 mb=65536
job j1 queue=root.b user=bob
ask j1 count=28 mb=4096
job j2 queue=root.a
ask j2 count=28 mb=2816
job j3 queue=root.b
ask j3 count=1 mb=65536

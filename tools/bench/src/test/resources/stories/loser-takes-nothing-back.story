# No node is held for a job in the room that it has just lost.
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root
queue root.a capacity=50w
queue root.b capacity=50w minimum-user-limit-percent=50 user-settings.ann.weight=0.5
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536
node n6 mb=65536
job j1 queue=root.b
ask j1 count=1 mb=32768
job j2 queue=root.b user=bob
ask j2 count=12 mb=32768
wait seconds=5
job j3 queue=root.a user=ann heddle.max-per-host=2
ask j3 count=6 mb=32768
job j5 queue=root.b user=bob
job j6 queue=root.b user=cat
ask j6 count=3 mb=32768

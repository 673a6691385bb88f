# Hadoop's preemption within a queue looks it up by the last part of its path, which another shares.
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root auto-queue-creation-v2.enabled=true
queue root.a capacity=25w
queue root.b capacity=75w auto-queue-creation-v2.enabled=true
queue root.b.ba capacity=50w
queue root.b.bb capacity=50w
node n2 mb=16384
node n3 mb=16384
job j1 queue=root.b.team.sub
ask j1 count=28 mb=1024 near=n3
job j2 queue=root.b.team.sub user=cat
ask j2 count=3 mb=1024
job j3 queue=root.team.sub

# The job that loses a container comes first in its queue, and must not take the room again.
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root.a capacity=50
queue root.b capacity=25 user-limit-factor=2
queue root.c capacity=25
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536
job j1 queue=root.b am=2048
ask j1 count=10 mb=16384
job j3 queue=root.b user=cat
ask j3 count=4 mb=32768
job j5 queue=root.b user=cat
ask j5 count=1 mb=8192

# Lazy preemption must take from a queue that was created on demand.
set preemption=true lazy-preemption-enabled=true
queue root auto-queue-creation-v2.enabled=true
queue root.a capacity=100w
node n1 mb=65536
node n2 mb=65536
job j1 queue=root.a
ask j1 count=20 mb=4096 life=4
job j3 queue=root.new
ask j3 count=20 mb=4096

# An ask at its cap must not stop preemption within another queue.
set preemption=true preemption.natural_termination_factor=1 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
queue root.a capacity=50
queue root.b capacity=50 heddle.nodes.require=kind!=spot
node n3 mb=32768 kind=spot
node n4 mb=65536
node n7 mb=65536
job j1 queue=root.a user=cat
ask j1 count=42 mb=2816
job j2 queue=root.a am=2048
ask j2 count=28 mb=4096
job j3 queue=root.b heddle.max-per-host=1
ask j3 count=7 mb=4096

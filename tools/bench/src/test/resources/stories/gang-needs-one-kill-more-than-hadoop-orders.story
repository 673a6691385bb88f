# Hadoop counts scraps as the gang's room, and orders five kills for its six members.
set preemption=true preemption.total_preemption_per_round=1 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
queue root.a capacity=100
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
node n4 mb=65536
job j1 queue=root.a am=1024
ask j1 count=8 mb=32768
job j2 queue=root.a priority=2 am=2048
job j3 queue=root.a priority=3 heddle.gang=6
ask j3 count=6 mb=32768
fail j2

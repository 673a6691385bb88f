# Hadoop would kill four containers for one reservation. That would take their queue below its guarantee, so none dies.
set preemption=true preemption.total_preemption_per_round=1 preemption.max_wait_before_kill=0
set ordering-policy.priority-utilization.underutilized-preemption.enabled=true ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms=0
queue root ordering-policy=priority-utilization
queue root.a capacity=10 priority=1 user-limit-factor=100
queue root.b capacity=19 user-limit-factor=100
queue root.c capacity=71
node n1 mb=16384
node n2 mb=16384
job j1 queue=root.b
ask j1 count=8 mb=1024
job j2 queue=root.a
ask j2 count=1 mb=16384

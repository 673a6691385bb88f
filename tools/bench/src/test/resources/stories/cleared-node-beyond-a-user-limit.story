# A cleared node that its ask's user may not have is let go at once.
set dominant=true
set preemption=true preemption.total_preemption_per_round=1 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
label x
queue root.a capacity=25 user-limit-factor=100 minimum-user-limit-percent=50
queue root.b capacity=75 accessible-node-labels.x.maximum-capacity=75 minimum-user-limit-percent=50
node n3 mb=16384 vcores=32 gpus=8
node n4 mb=16384 vcores=32 gpus=8 label=x
job j2 queue=root.a user=cat
job j3 queue=root.a priority=3
ask j2 count=5 mb=1024 gpus=2 label=x
ask j3 count=20 mb=2816 vcores=8 label=x
job j4 queue=root.b user=ann priority=4 am=2048 keep=true
ask j4 count=20 mb=4096 gpus=2 label=x
wait seconds=700
job j6 queue=root.a user=ann priority=6 am=2048 keep=true
ask j6 count=5 mb=4096 label=x

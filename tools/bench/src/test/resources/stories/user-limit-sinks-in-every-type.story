# A user's limit sinks with the other user's losses in every type, also those that no one uses.
set dominant=true
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first
label x
label y exclusive=false
queue root.a capacity=50 maximum-capacity=60 accessible-node-labels.y.maximum-capacity=60 user-limit-factor=1 minimum-user-limit-percent=50
queue root.b capacity=50 maximum-capacity=75 accessible-node-labels.y.maximum-capacity=75 user-limit-factor=1 minimum-user-limit-percent=25
node n1 mb=16384 vcores=32 gpus=8 rack=0 label=y kind=firm
node n2 mb=16384 vcores=32 gpus=8 rack=1 label=x kind=spot
node n3 mb=16384 vcores=32 gpus=8 rack=2 label=y
node n5 mb=32768 vcores=32 gpus=8 rack=1 kind=spot
job j2 queue=root.a user=ann priority=2 am=1024 heddle.gang=2
ask j2 count=80 mb=2048
wait seconds=20
job j3 queue=root.a user=bob priority=3 heddle.gang=6
ask j3 count=8 mb=2048 label=y

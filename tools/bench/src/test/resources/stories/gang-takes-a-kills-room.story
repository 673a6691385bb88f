# The room of a kill within a queue must not go to a gang that cannot be whole.
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
queue root.a capacity=100 maximum-capacity=100
queue root.a.aa capacity=10 maximum-capacity=60 disable_preemption=true user-limit-factor=1 minimum-user-limit-percent=25 ordering-policy=fair
queue root.a.ab capacity=90 user-limit-factor=2 minimum-user-limit-percent=50
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536
job j1 queue=root.a.ab user=cat priority=1
job j5 queue=root.a.ab user=cat priority=5
ask j1 count=2 mb=16384
ask j5 count=24 mb=16384
drain n2
job j7 queue=root.a.aa user=bob heddle.gang=2 heddle.gang.timeout=24h
ask j7 count=2 mb=32768 vcores=16
drain n1

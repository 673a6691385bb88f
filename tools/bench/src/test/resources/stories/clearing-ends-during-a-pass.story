# A grant that ends one clearing must not upset the pass over the others.
set policy=pack yarn.scheduler.minimum-allocation-mb=1
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s heddle.scheduler.lending.warm-up=2s
set preemption=true preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.max-allowable-limit=1
queue root heddle.use-lent-room=true
queue root.a capacity=10w heddle.use-lent-room=true
queue root.a.aa capacity=50w heddle.use-lent-room=true user-limit-factor=100
queue root.a.ab capacity=50w heddle.use-lent-room=true user-limit-factor=100 ordering-policy=fair
queue root.b capacity=90w user-limit-factor=100
node n5 mb=16384 rack=1
node n6 mb=16384 rack=2
node n7 mb=16384 rack=0
job j1 queue=root.a.ab user=ann priority=1
job j2 queue=root.a.ab user=cat priority=2
job j3 queue=root.a.ab user=bob priority=3
job j4 queue=root.a.aa user=cat priority=4
job j5 queue=root.b user=bob priority=5
ask j1 count=112 mb=1024
ask j2 count=56 mb=1024
ask j3 count=112 mb=704
ask j4 count=2 mb=16384 vcores=32 near=n5
ask j5 count=28 mb=1024

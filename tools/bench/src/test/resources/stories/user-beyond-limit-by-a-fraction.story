# A user passes the limit by less than one GPU while a node is being cleared for another of their jobs.
set dominant=true
set preemption=true preemption.total_preemption_per_round=1
queue root.a capacity=[memory=393216,vcores=192,yarn.io/gpu=48]
queue root.a.aa capacity=[memory=196608,vcores=96,yarn.io/gpu=24] user-limit-factor=100
queue root.a.ab capacity=[memory=196608,vcores=96,yarn.io/gpu=24] minimum-user-limit-percent=25 user-settings.ann.weight=0.5
node n1 mb=65536 gpus=8
node n2 mb=32768
node n3 mb=32768 gpus=8
node n6 mb=65536 gpus=8
job j1 queue=root.a.aa
ask j1 count=24 mb=4096 gpus=1
wait seconds=1
job j2 queue=root.a.aa
ask j2 count=48 mb=4096 gpus=1
wait seconds=10
job j3 queue=root.a.ab user=cat
ask j3 count=4 mb=8192
job j4 queue=root.a.ab user=cat am=2048 keep=true heddle.max-per-host=1
ask j4 count=1 mb=4096 vcores=4 gpus=2
wait seconds=4
wait seconds=10
move j2 queue=root.a.ab
wait seconds=2
wait seconds=4
job j8 queue=root.a.ab user=ann priority=8 am=1024 heddle.max-per-host=1
ask j8 count=12 mb=4096 vcores=8 gpus=4

# While GPUs are short, Hadoop scales the guarantees of memory up with the cluster.
set dominant=true policy=pack yarn.scheduler.minimum-allocation-mb=1
set preemption=true
queue root.a capacity=[memory=524288,vcores=512,yarn.io/gpu=64]
queue root.a.aa capacity=[memory=262144,vcores=256,yarn.io/gpu=32]
queue root.a.aa.aaa capacity=[memory=26214,vcores=25,yarn.io/gpu=3] user-limit-factor=1 minimum-user-limit-percent=25
queue root.a.aa.aab capacity=[memory=235929,vcores=230,yarn.io/gpu=28] user-limit-factor=100
queue root.a.ab capacity=[memory=262144,vcores=256,yarn.io/gpu=32]
queue root.a.ab.aba capacity=[memory=26214,vcores=25,yarn.io/gpu=3] user-limit-factor=1
queue root.a.ab.abb capacity=[memory=235929,vcores=230,yarn.io/gpu=28] user-limit-factor=100 user-settings.ann.weight=0.5
set root.heddle.order=least-work
node n1 mb=65536 gpus=8
node n2 mb=65536 gpus=8
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536 gpus=8
node n6 mb=65536
node n7 mb=65536
node n8 mb=65536
job j1 queue=root.a.aa.aaa user=cat priority=1
job j2 queue=root.a.aa.aab user=bob priority=2
job j3 queue=root.a.ab.abb user=ann priority=3
job j4 queue=root.a.ab.aba user=cat
job j5 queue=root.a.ab.abb user=bob
wait seconds=2
ask j1 count=8 mb=65536 vcores=32 near=n8
ask j2 count=8 mb=65536
ask j3 count=2 mb=32768 gpus=4
ask j4 count=4 mb=32768 vcores=32
ask j5 count=2 mb=16384 vcores=16 gpus=2

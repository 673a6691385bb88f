# The maximum names more GPUs than the cluster has, so Hadoop takes the whole cluster for it. No host is bought for that.
set dominant=true
queue root.a capacity=[memory=98304,vcores=96,yarn.io/gpu=12] maximum-capacity=[memory=117964,vcores=115,yarn.io/gpu=14]
queue root.b capacity=[memory=98304,vcores=96,yarn.io/gpu=12]
node n1 mb=65536 gpus=8
node n2 mb=65536
job j1 queue=root.a
ask j1 count=12 mb=16384
job j2 queue=root.b
ask j2 count=2 mb=22528

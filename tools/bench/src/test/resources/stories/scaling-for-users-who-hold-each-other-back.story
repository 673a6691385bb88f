# Each user is beyond its share, one in GPUs and one in memory, so neither makes way.
set dominant=true heddle.scheduler.ramp=30s
queue root.a capacity=50
queue root.b capacity=50 maximum-capacity=75 minimum-user-limit-percent=25
node n1 mb=32768 gpus=8
node n2 mb=32768
node n3 mb=32768
node n4 mb=32768
node n5 mb=32768 gpus=8
node n6 mb=32768
job j1 queue=root.b
ask j1 count=4 mb=2048 gpus=8
job j2 queue=root.b user=bob
ask j2 count=4 mb=22528 near=n1

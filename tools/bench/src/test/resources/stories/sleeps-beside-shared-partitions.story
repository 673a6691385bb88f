# An ask that lacks headroom in shared partitions sleeps.
set dominant=true
label x exclusive=false
label y exclusive=false
queue root.a capacity=50 ordering-policy=fair
queue root.b capacity=50
node n1 mb=65536 gpus=8
node n3 mb=65536 gpus=8 label=x
node n4 mb=65536 gpus=8
node n5 mb=65536 gpus=8 label=y
job j1 queue=root.b
job j2 queue=root.a
job j3 queue=root.a
ask j1 count=1 mb=65536 gpus=8
ask j2 count=1 mb=4096
ask j3 count=4 mb=4096 gpus=8
job j6 queue=root.b
ask j6 count=1 mb=32768

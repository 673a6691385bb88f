# Asks that lack a shared partition's GPUs sleep until it has some.
set dominant=true
set preemption=true
label x exclusive=false
label y exclusive=false
queue root heddle.am.nodes.require=kind!=spot
queue root.a capacity=25
queue root.b capacity=75
node n4 mb=65536
node n5 mb=65536 label=x
node n6 mb=65536 gpus=8 label=y
node n7 mb=65536
node n8 mb=65536
job j1 queue=root.b
job j2 queue=root.a
job j3 queue=root.a
job j5 queue=root.a priority=5
wait seconds=2
ask j1 count=8 mb=4096 gpus=1
ask j2 count=1 mb=16384
ask j3 count=1 mb=4096 gpus=1
ask j5 count=1 mb=4096 gpus=1

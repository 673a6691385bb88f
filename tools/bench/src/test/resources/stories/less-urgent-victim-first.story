# A victim with a shorter wait must not die before a less urgent one like it.
set preemption=true preemption.preemption-to-balance-queue-after-satisfied.enabled=true preemption.preemption-to-balance-queue-after-satisfied.max-wait-before-kill=6000
queue root.a capacity=50
queue root.b capacity=25 heddle.nodes.prefer=kind!=spot
queue root.c capacity=25 user-limit-factor=100
node n1 mb=16384 kind=firm
node n2 mb=16384
node n3 mb=16384
node n4 mb=8192
node n5 mb=16384
node n6 mb=16384
job j1 queue=root.c user=bob
job j2 queue=root.a
job j3 queue=root.a priority=3
job j4 queue=root.c user=cat priority=4
job j5 queue=root.c
wait seconds=2
ask j1 count=4 mb=4096
ask j2 count=12 mb=4096 life=10
ask j3 count=2 mb=1024
ask j4 count=1 mb=11264 life=4
ask j5 count=3 mb=704
finish j2 count=1
job j6 queue=root.c priority=6
ask j6 count=48 mb=704
finish j3 count=2

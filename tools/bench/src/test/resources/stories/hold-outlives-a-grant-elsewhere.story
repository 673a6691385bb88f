# Under a parent's maximum, a free node is held for an ask that then gets another. The hold must not keep headroom, nor count as room left unused.
set preemption=true
queue root.a capacity=50w
queue root.b capacity=25w maximum-capacity=75
queue root.b.ba capacity=50w
queue root.b.bb capacity=50w user-limit-factor=100
queue root.c capacity=25w
node n2 mb=32768
node n3 mb=32768
node n4 mb=32768
node n5 mb=32768
node n6 mb=32768
node n7 mb=32768
job j1 queue=root.b.bb
ask j1 count=56 mb=4096
job j2 queue=root.b.ba
ask j2 count=7 mb=4096
wait seconds=5
wait seconds=40

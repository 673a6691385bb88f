# A node is cleared for j2, but j3's reservation is charged for the room. Hadoop's orders must go through.
set preemption=true preemption.max_ignored_over_capacity=0
queue root.a capacity=50 user-limit-factor=100
queue root.b capacity=50
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536
node n6 mb=65536
job j1 queue=root.a
ask j1 count=96 mb=2816
job j2 queue=root.a am=1024
ask j2 count=1 mb=4096
move j2 queue=root.b
job j3 queue=root.a priority=3 am=1024
ask j3 count=24 mb=4096
ask j2 count=48 mb=4096

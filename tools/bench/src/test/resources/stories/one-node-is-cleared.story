# Hadoop's scattered kills would leave no node with 32 GB free.
set preemption=true
queue root.a capacity=50 user-limit-factor=2
queue root.b capacity=50
node n1
node n2
node n3
node n4
job small queue=root.a
ask small count=64 mb=4096
wait seconds=20
job large queue=root.b
ask large count=1 mb=32768

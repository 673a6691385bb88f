# The gang needs more than its parent is owed, so only its sibling can pay.
set preemption=true
queue root.a capacity=[memory=32768,vcores=32]
queue root.b capacity=[memory=294912,vcores=288]
queue root.b.ba capacity=[memory=29491,vcores=28] maximum-capacity=[memory=221184,vcores=216] user-limit-factor=100
queue root.b.bb capacity=[memory=265420,vcores=259]
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536
job j2 queue=root.b.ba
ask j2 count=80 mb=4096
job j3 queue=root.b.bb heddle.gang=3
ask j3 count=3 mb=32768

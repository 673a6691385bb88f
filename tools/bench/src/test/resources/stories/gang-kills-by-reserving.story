# A gang that cannot be whole must not have marked containers killed by reserving.
set preemption=true lazy-preemption-enabled=true
queue root.a capacity=50
queue root.a.aa capacity=50
queue root.a.aa.aaa capacity=50
queue root.a.aa.aab capacity=50 user-limit-factor=100
queue root.a.ab capacity=50 user-limit-factor=100
queue root.b capacity=50
node n1 mb=65536
node n2 mb=65536
node n5 mb=65536
node n6 mb=32768
job j2 queue=root.a.ab am=2048
ask j2 count=3 mb=32768
job j3 queue=root.a.ab
ask j3 count=6 mb=22528
job j4 queue=root.a.aa.aab heddle.gang=6
ask j4 count=3 mb=32768
fail j2

# A gang's reservations fill its cap on the very nodes that preemption should clear for it.
set preemption=true
queue root.a capacity=25 user-limit-factor=100
queue root.b capacity=75
node n1 mb=65536
node n2 mb=32768
node n3 mb=32768
job j1 queue=root.a
ask j1 count=12 mb=4096
job j2 queue=root.b heddle.max-per-host=1 heddle.gang=3
ask j2 count=3 mb=22528

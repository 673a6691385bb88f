# The members' room can only be cleared one after the other, which takes longer than the gang's timeout.
set preemption=true preemption.max_wait_before_kill=3000
queue root
queue root.a capacity=10 user-limit-factor=100 ordering-policy=fair
queue root.b capacity=90 user-limit-factor=100
node n2 mb=16384 vcores=32 rack=1 kind=spot
node n3 mb=16384 vcores=32 rack=0 kind=spot
node n6 mb=16384 vcores=32 rack=1 kind=firm
node n7 mb=16384 vcores=32 rack=0 kind=spot
job j1 queue=root.a user=bob priority=1
ask j1 count=128 mb=1024
job j4 queue=root.b user=cat heddle.nodes.require=kind=firm heddle.gang=3 heddle.gang.timeout=20s
ask j4 count=5 mb=4096 near=n3

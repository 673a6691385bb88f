# A lone user's limit grows with each member, so all nodes are cleared before the gang times out.
set policy=pack
set preemption=true
label x
queue root heddle.gang.timeout=1m
queue root.a capacity=50
queue root.a.aa capacity=50 minimum-user-limit-percent=25
queue root.a.ab capacity=25 user-limit-factor=100
queue root.a.ac capacity=25
queue root.b capacity=25
queue root.c capacity=25 user-limit-factor=2 minimum-user-limit-percent=25 ordering-policy=fair
node n1 mb=65536 vcores=32 rack=0 label=x
node n2 mb=65536 vcores=32 rack=1 label=x
node n3 mb=65536 vcores=32 rack=0 label=x
node n4 mb=65536 vcores=32 rack=1 label=x
node n5 mb=65536 vcores=32 rack=0 label=x
node n6 mb=65536 vcores=32 rack=1 label=x
node n7 mb=65536 vcores=32 rack=0 label=x
node n8 mb=65536 vcores=32 rack=1 label=x
job j1 queue=root.c user=bob
ask j1 count=64 mb=8192 label=x
wait seconds=3
wait seconds=2
job j4 queue=root.a.ab user=bob priority=4 heddle.max-per-host=1
ask j4 count=32 mb=16384 label=x
job j6 queue=root.a.aa user=cat priority=6 heddle.max-per-host=1 heddle.gang=7
ask j6 count=7 mb=16384 label=x

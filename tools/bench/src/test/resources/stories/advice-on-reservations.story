# Room that reservations give up goes first to a sibling, which the advice must reckon with.
set dominant=true
queue root.a capacity=50 ordering-policy=fair
queue root.b capacity=50 maximum-capacity=60
job j1 queue=root.a
node n1 mb=65536 gpus=8 kind=firm
node n3 mb=65536 gpus=8 kind=firm
node n4 mb=65536 gpus=8 kind=firm
node n5 mb=65536
node n6 mb=65536
node n7 mb=65536 gpus=8
node n8 mb=65536
job j2 queue=root.b
job j3 queue=root.a
job j4 queue=root.b user=bob
job j5 queue=root.b
job j6 queue=root.a
job j7 queue=root.b
ask j1 count=16 mb=16384 gpus=2
ask j2 count=1 mb=32768
ask j3 count=1 mb=16384
ask j4 count=8 mb=65536 life=10
ask j5 count=8 mb=4096 gpus=4
ask j6 count=8 mb=16384 life=10
ask j7 count=32 mb=16384 life=10
drain n1
node n9 mb=65536 vcores=16 kind=spot

# The queues' metrics end at 0, though nodes were relabelled while they ran containers.
label x exclusive=false
label y
queue root.a capacity=50
queue root.b capacity=50
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536 label=x
node n6 mb=65536
job j1 queue=root.a am=1024
ask j1 count=16 mb=16384
wait seconds=8
relabel n3
relabel n6 label=y

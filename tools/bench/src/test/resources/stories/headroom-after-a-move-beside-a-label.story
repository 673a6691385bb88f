# The job has named no partition, and is told what its new queue's maximum leaves.
label x
queue root.a capacity=50
queue root.a.aa capacity=25 maximum-capacity=50
queue root.a.ab capacity=75
queue root.b capacity=50
node n1 mb=65536
job j1 queue=root.b
ask j1 count=1 mb=32768
wait seconds=1
move j1 queue=root.a.aa

# The maximum is less than one minimum allocation below the partition's size.
label x
queue root.a capacity=10
queue root.b capacity=90 accessible-node-labels.x.maximum-capacity=90
node n5 mb=8192 label=x
job j1 queue=root.b
ask j1 count=2 mb=4096 label=x

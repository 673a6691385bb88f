# Hadoop does not count the user of an unmanaged job that asked before it was admitted.
set dominant=true
label x
label y exclusive=false
queue root heddle.am.nodes.require=kind=firm heddle.nodes.require=kind=spot
queue root.a capacity=10 maximum-capacity=60 accessible-node-labels.x.maximum-capacity=60 accessible-node-labels.y.maximum-capacity=60
queue root.a.aa capacity=50 maximum-capacity=75 accessible-node-labels.y.maximum-capacity=75 user-limit-factor=100 user-settings.ann.weight=0.5
queue root.a.ab capacity=25 maximum-capacity=60 heddle.nodes.require=kind=spot user-limit-factor=2 minimum-user-limit-percent=25
queue root.a.ac capacity=25 maximum-capacity=60
queue root.b capacity=90 heddle.nodes.prefer=kind=spot user-limit-factor=2
node n3 mb=65536 vcores=16 gpus=8 rack=2 label=y kind=spot
node n4 mb=65536 vcores=16 gpus=8 rack=0 kind=spot
job j1 queue=root.a.ab user=cat am=1024 keep=true
job j2 queue=root.a.ab user=ann priority=2 heddle.gang=2
ask j2 count=8 mb=32768

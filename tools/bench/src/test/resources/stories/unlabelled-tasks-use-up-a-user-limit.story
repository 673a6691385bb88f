# A user's tasks without a label must not keep their labelled ask out of a non-exclusive partition.
set dominant=true yarn.scheduler.minimum-allocation-mb=1 reservations-continue-look-all-nodes=false
label x exclusive=false
queue root.a capacity=50 user-limit-factor=1
queue root.b capacity=50 maximum-capacity=75 accessible-node-labels.x.maximum-capacity=75 user-limit-factor=100 minimum-user-limit-percent=25 user-settings.ann.weight=0.5 ordering-policy=fair
node n1 mb=65536 label=x
node n2 mb=65536
node n3 mb=65536
job j1 queue=root.a user=ann
ask j1 count=12 mb=8192 label=x life=10
wait seconds=3
job j2 queue=root.a user=ann am=2048
ask j2 count=24 mb=8192 life=10

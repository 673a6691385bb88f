# A clearing whose victims still run has not been left unused.
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1
label x exclusive=false
queue root heddle.nodes.require=kind=spot
queue root.a capacity=25
queue root.b capacity=75 accessible-node-labels.x.maximum-capacity=75
queue root.b.ba capacity=10
queue root.b.bb capacity=90
node n3 mb=65536 label=x kind=spot
job j1 queue=root.b.ba
ask j1 count=14 mb=4096
job j3 queue=root.b.bb
ask j3 count=3 mb=4096 label=x
wait seconds=700

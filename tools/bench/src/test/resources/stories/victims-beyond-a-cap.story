# The only queue that owes runs where j4 is at its cap, so nothing is killed for j4.
set preemption=true preemption.total_preemption_per_round=1
queue root.a capacity=50
queue root.b capacity=50
queue root.b.ba capacity=10
queue root.b.ba.baa capacity=10
queue root.b.ba.bab capacity=90 user-limit-factor=100
queue root.b.bb capacity=90 heddle.nodes.require=kind=firm
node n2 mb=16384
node n5 mb=16384 kind=firm
job j1 queue=root.b.bb
ask j1 count=1 mb=1408
job j2 queue=root.b.bb
ask j2 count=6 mb=2048
job j3 queue=root.b.ba.bab
ask j3 count=3 mb=4096
job j4 queue=root.a heddle.max-per-host=2
ask j4 count=4 mb=2048

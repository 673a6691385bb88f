# Who is ahead goes by the nodes' own room.
set heddle.scheduler.same-call-grants=false heddle.scheduler.pass.max-containers=1
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s heddle.scheduler.lending.warm-up=2s
set preemption=true preemption.max_ignored_over_capacity=0 preemption.select_based_on_reserved_containers=true
queue root heddle.am.nodes.require=kind!=spot heddle.use-lent-room=true
queue root.a capacity=50 heddle.use-lent-room=true user-limit-factor=100
queue root.b capacity=50 heddle.use-lent-room=true
queue root.b.ba capacity=50 user-limit-factor=100
queue root.b.bb capacity=50 user-limit-factor=100
node n4 mb=65536 vcores=32 kind=firm
node n5 mb=65536 vcores=32 kind=spot
node n6 mb=65536 vcores=32 kind=firm
node n7 mb=65536 vcores=32 kind=firm
job j1 queue=root.a user=ann heddle.nodes.require=kind=firm
ask j1 count=42 mb=8192 life=4
wait seconds=20
job j2 queue=root.a user=bob heddle.max-per-rack=2
ask j2 count=56 mb=8192 life=10
wait seconds=20
job j3 queue=root.b.ba user=cat heddle.max-per-host=2
ask j3 count=56 mb=8192 life=10
job j6 queue=root.b.bb user=bob heddle.max-per-rack=4
ask j6 count=7 mb=65536 life=4

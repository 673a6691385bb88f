# A turn in lent room must not keep the queue's ramp from rising.
set policy=pack heddle.scheduler.ramp=30s
set heddle.scheduler.lending.enabled=true heddle.scheduler.lending.window=5s heddle.scheduler.lending.warm-up=2s
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.select_based_on_reserved_containers=true
queue root heddle.am.nodes.require=kind!=spot
queue root.a capacity=25 heddle.use-lent-room=true
queue root.a.aa capacity=25 heddle.use-lent-room=true user-limit-factor=2 minimum-user-limit-percent=25
queue root.a.ab capacity=75 heddle.use-lent-room=true user-limit-factor=100 user-settings.ann.weight=0.5
queue root.b capacity=75 heddle.am.nodes.require=kind=spot
queue root.b.ba capacity=25
queue root.b.ba.baa capacity=50 heddle.use-lent-room=true user-limit-factor=100 minimum-user-limit-percent=25 ordering-policy=fair
queue root.b.ba.bab capacity=50 user-limit-factor=1 minimum-user-limit-percent=50
queue root.b.bb capacity=75 heddle.use-lent-room=true user-limit-factor=100 minimum-user-limit-percent=25
node n2 mb=16384 vcores=32 rack=1 kind=spot
job j2 queue=root.b.ba.bab user=cat heddle.nodes.require=kind=firm
job j3 queue=root.a.aa user=cat priority=3
wait seconds=2
ask j3 count=24 mb=2816
move j3 queue=root.a.ab
stall j2
job j5 queue=root.a.ab user=ann priority=5 heddle.max-per-host=2 heddle.nodes.require=kind!=spot
ask j5 count=24 mb=4096

# The move must leave the sum of what active users hold as it is, or the gang's user has too low a limit.
set yarn.scheduler.minimum-allocation-mb=512 reservations-continue-look-all-nodes=false
queue root.a capacity=50 user-limit-factor=100 minimum-user-limit-percent=50 user-settings.ann.weight=0.5 ordering-policy=fair
queue root.b capacity=50 heddle.am.nodes.require=kind=spot user-limit-factor=100 minimum-user-limit-percent=50 user-settings.ann.weight=0.5
node n1 mb=32768 vcores=16 rack=0 kind=firm
node n2 mb=32768 vcores=16 rack=1
node n3 mb=32768 vcores=16 rack=0 kind=spot
job j1 queue=root.b user=bob heddle.max-per-host=1 heddle.nodes.require=kind!=spot
job j2 queue=root.a user=bob am=1024 heddle.max-per-host=2 heddle.gang=5 heddle.gang.timeout=24h
job j3 queue=root.a user=bob am=2048 keep=true heddle.max-per-host=1 heddle.nodes.require=kind=firm heddle.gang=5
wait seconds=2
ask j1 count=4 mb=8192 life=10
ask j2 count=5 mb=16384 life=10
ask j3 count=3 mb=16384 vcores=4 life=10
job j4 queue=root.b user=ann heddle.gang=5 heddle.gang.timeout=24h
ask j4 count=5 mb=5632 life=10
wait seconds=1
job j5 queue=root.a user=bob am=1024 keep=true
ask j5 count=1 mb=8192 life=10
move j1 queue=root.b
wait seconds=1
end j3
wait seconds=10
end j5

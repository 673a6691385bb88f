# Without reservations another queue would take the only free node, so the advice does not promise it.
queue root auto-queue-creation-v2.enabled=true
queue root.a capacity=50w
queue root.b capacity=25w
queue root.c capacity=25w
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
node n4 mb=65536
node n5 mb=65536
job j1 queue=root.new am=2048
ask j1 count=10 mb=22528
job j2 queue=root.team.sub am=2048
ask j2 count=1 mb=65536
job j4 queue=root.b am=2048 heddle.gang=2
ask j4 count=2 mb=32768
job j5 queue=root.a
ask j5 count=2 mb=32768
job j6 queue=root.c
ask j6 count=2 mb=32768
finish j1 count=4

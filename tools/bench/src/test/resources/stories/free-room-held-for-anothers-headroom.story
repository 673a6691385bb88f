# Free room is held for an ask until another clearing gives it headroom. When the hold expires, the ask has left nothing unused.
set preemption=true preemption.max_wait_before_kill=0
queue root.a capacity=25w
queue root.b capacity=75w
queue root.b.ba capacity=50w user-limit-factor=100
queue root.b.bb capacity=50w
node n2 mb=16384
node n3 mb=16384
job j1 queue=root.b.ba
ask j1 count=30 mb=2048
job j3 queue=root.b.bb am=2048
job j4 queue=root.a am=1024
ask j4 count=1 mb=2048
wait seconds=2
wait seconds=350

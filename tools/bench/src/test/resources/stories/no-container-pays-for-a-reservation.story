# A queue is over its due only by a reservation, and loses no running container for that.
set dominant=true
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_wait_before_kill=0 preemption.max_ignored_over_capacity=0
queue root.a capacity=100w auto-queue-creation-v2.enabled=true
queue root.a.aa capacity=50w
queue root.a.ab capacity=50w user-limit-factor=100
node n1 mb=65536 vcores=32
node n2 mb=65536 vcores=32
node n3 mb=65536 vcores=32
node n4 mb=65536 vcores=32
node n5 mb=65536 vcores=32
node n6 mb=65536 vcores=32
break n3
job j1 queue=root.a.aa user=cat am=2048
job j2 queue=root.a.new am=2048
job j3 queue=root.a.aa priority=3 am=2048
job j4 queue=root.a.ab am=2048
job j5 queue=root.a.aa user=bob priority=5
wait seconds=2
ask j1 count=24 mb=5632
ask j2 count=6 mb=8192
ask j3 count=1 mb=65536 vcores=16
ask j4 count=12 mb=32768
ask j5 count=4 mb=65536
sicken n2

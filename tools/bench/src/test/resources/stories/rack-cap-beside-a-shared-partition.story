# A reservation must not keep a capped ask from free room in the same rack.
set preemption=true
label y exclusive=false
queue root auto-queue-creation-v2.enabled=true
queue root.a capacity=50w heddle.max-per-rack=2
queue root.a.aa capacity=50w
queue root.a.ab capacity=50w
queue root.b capacity=50w
node n1 mb=65536 label=y
node n2 mb=65536
node n3 mb=65536
job j1 queue=root.a.aa
ask j1 count=1 mb=4096
job j2 queue=root.new am=1024
ask j2 count=2 mb=32768
job j3 queue=root.a.aa
ask j3 count=3 mb=32768

# The gang's reservation is in x, so it lifts no limit in the default partition.
set preemption=true preemption.total_preemption_per_round=1 preemption.natural_termination_factor=1 preemption.max_ignored_over_capacity=0 preemption.intra-queue-preemption.enabled=true preemption.intra-queue-preemption.preemption-order-policy=priority_first preemption.intra-queue-preemption.max-allowable-limit=1
label x exclusive=false
queue root.a capacity=25w auto-queue-creation-v2.enabled=true
queue root.b capacity=75w
queue root.b.ba capacity=50w heddle.gang.timeout=1m user-limit-factor=100 minimum-user-limit-percent=25
queue root.b.bb capacity=50w user-limit-factor=2 minimum-user-limit-percent=50
node n1 mb=16384 rack=0
node n2 mb=32768 rack=1 label=x
node n3 mb=32768 rack=0 label=x
node n4 mb=32768 rack=1
node n5 mb=16384 rack=0 label=x
node n6 mb=16384 rack=1 label=x
job j2 queue=root.b.bb user=ann priority=2 am=2048 keep=true
ask j2 count=16 mb=11264 vcores=16
job j3 queue=root.b.bb user=bob priority=3 am=2048 heddle.gang=2
ask j3 count=2 mb=16384 vcores=32
job j4 queue=root.b.ba user=ann heddle.gang=10
ask j4 count=10 mb=16384

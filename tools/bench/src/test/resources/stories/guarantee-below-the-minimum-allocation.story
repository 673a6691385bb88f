# A user's limit is at least the minimum allocation times the factor, however small the guarantee, and the advice on hosts counts that.
set heddle.scheduler.ramp=30s
set preemption=true
queue root.a capacity=[memory=19660,vcores=19]
queue root.a.aa capacity=[memory=1966,vcores=1]
queue root.a.aa.aaa capacity=[memory=983,vcores=0]
queue root.a.aa.aab capacity=[memory=491,vcores=0]
queue root.a.aa.aac capacity=[memory=491,vcores=0]
queue root.a.ab capacity=[memory=17694,vcores=17]
queue root.b capacity=[memory=176947,vcores=172]
node n1 mb=32768
node n2 mb=32768
node n3 mb=32768
node n4 mb=32768 vcores=32 rack=0
job j4 queue=root.a.aa.aac user=bob am=1024 keep=true
ask j4 count=24 mb=2048
wait seconds=40
job j5 queue=root.b user=bob priority=5
ask j5 count=12 mb=16384
job j6 queue=root.a.aa.aab user=ann priority=6
ask j6 count=1 mb=2048

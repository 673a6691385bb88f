# A refresh must not leave a job in the place that it had before its master started.
queue root.a capacity=100
queue root.a.aa capacity=50
queue root.a.aa.aaa capacity=50 ordering-policy=fair
queue root.a.aa.aab capacity=50 user-limit-factor=100
queue root.a.ab capacity=50
node n1 mb=65536
job j1 queue=root.a.aa.aab
ask j1 count=4 mb=8192
refresh heddle.scheduler.enabled=false
job j2 queue=root.a.aa.aaa am=2048
ask j2 count=1 mb=32768
wait seconds=1
refresh heddle.scheduler.enabled=true
job j3 queue=root.a.aa.aaa am=2048

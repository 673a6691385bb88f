# The user's limit is rounded in GPUs, and only a host with GPUs raises it.
set dominant=true
queue root.a capacity=10w
queue root.a.aa capacity=10w
queue root.a.ab capacity=90w user-limit-factor=2 user-settings.ann.weight=0.5
queue root.b capacity=90w
node n2 mb=16384
node n3 mb=16384 gpus=8
job j1 queue=root.a.ab priority=1
job j2 queue=root.a.ab
ask j2 count=12 mb=1024
refresh heddle.scheduler.enabled=false

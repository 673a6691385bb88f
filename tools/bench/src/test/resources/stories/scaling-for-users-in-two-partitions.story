# Each user's waiting ask lowers the other's limit, in another partition.
set policy=pack maximum-am-resource-percent=0.1
label x exclusive=false
label y
queue root.a capacity=50 user-limit-factor=100 minimum-user-limit-percent=25
queue root.b capacity=25 user-limit-factor=100 minimum-user-limit-percent=25
queue root.c capacity=25
queue root.c.ca capacity=10 user-limit-factor=100 user-settings.ann.weight=0.5 ordering-policy=fair
queue root.c.cb capacity=90 user-limit-factor=100 minimum-user-limit-percent=25
node n2 mb=32768 vcores=32 rack=1 label=x
node n3 mb=32768 vcores=32 rack=2 label=y
node n4 mb=32768 vcores=32 rack=0 label=y
node n5 mb=32768 vcores=32 rack=1 label=y
wait seconds=3
job j2 queue=root.c.cb user=ann am=2048
ask j2 count=10 mb=16384
job j3 queue=root.c.cb user=cat am=1024 heddle.gang=2
ask j3 count=2 mb=16384 vcores=8 label=y
job j4 queue=root.b user=bob heddle.gang=6
ask j4 count=8 mb=8192 vcores=8 label=y

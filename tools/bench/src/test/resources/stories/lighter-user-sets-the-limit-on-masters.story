# Hadoop holds cat's masters to the limit of ann, who waits ahead and weighs less.
set dominant=true
queue root.a capacity=10 minimum-user-limit-percent=25 user-settings.ann.weight=0.5
queue root.b capacity=90
node n1 mb=65536 vcores=16
node n2 mb=65536 vcores=16
node n3 mb=65536 vcores=16
job j1 queue=root.a user=cat
ask j1 count=3 mb=32768
job j3 queue=root.a
ask j3 count=2 mb=32768
wait seconds=2
job j4 queue=root.a user=cat
ask j4 count=1 mb=32768
wait seconds=4
wait seconds=1
wait seconds=1
job j7 queue=root.a
job j8 queue=root.a user=cat

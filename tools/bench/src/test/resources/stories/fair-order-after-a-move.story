# A fair queue would place a job that has moved in as if it held nothing.
queue root.a capacity=10 user-limit-factor=100 ordering-policy=fair
queue root.b capacity=90
node n3 mb=32768
node n5 mb=32768
job j2 queue=root.a
job j4 queue=root.b am=2048
ask j2 count=1 mb=32768
ask j4 count=1 mb=32768
job j6 queue=root.b am=1024
move j4 queue=root.a
move j6 queue=root.a
fail j6

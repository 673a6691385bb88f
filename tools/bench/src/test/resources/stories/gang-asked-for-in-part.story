# After a short wait, a gang gets the containers that its job has asked for.
queue root.a capacity=50
queue root.a.aa capacity=50
queue root.a.ab capacity=50
queue root.b capacity=25
queue root.b.ba capacity=50
queue root.b.bb capacity=25
queue root.b.bc capacity=25
queue root.c capacity=25 user-limit-factor=100
node n2 mb=65536
job j6 queue=root.c heddle.gang=4
ask j6 count=1 mb=32768

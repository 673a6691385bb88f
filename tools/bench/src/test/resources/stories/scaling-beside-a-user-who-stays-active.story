# No host serves all of j3, so its user halves the limit of j2's for good. Only a larger partition raises that.
set dominant=true
label x
queue root.a capacity=50w
queue root.b capacity=25w
queue root.b.ba capacity=25w minimum-user-limit-percent=50
queue root.b.bb capacity=75w
queue root.c capacity=25w
node n1 mb=32768 vcores=16 label=x
node n2 mb=16384 vcores=16 label=x
job j2 queue=root.b.ba am=1024
ask j2 count=7 mb=8192 label=x
job j3 queue=root.b.ba user=bob am=2048 heddle.max-per-rack=4
ask j3 count=7 mb=8192

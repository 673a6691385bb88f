# A job that has moved is told no more than its new queue's maximum leaves.
queue root.a capacity=25w maximum-capacity=75
queue root.b capacity=75w
node n1 mb=32768
job j2 queue=root.b
ask j2 count=1 mb=2816
move j2 queue=root.a

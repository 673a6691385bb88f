# Short tasks must not take each gap that a large ask without a label waits for.
label x exclusive=false
queue root.a capacity=25
queue root.b capacity=75
node n2 mb=8192
node n4 mb=16384 label=x
job j2 queue=root.b
ask j2 count=12 mb=2048 life=4
job j3 queue=root.a
ask j3 count=1 mb=16384

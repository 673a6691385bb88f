# A queue saves up GPUs for a large ask. Another, whose maximum is its smallest limit by share, must not take them.
set dominant=true
queue root.a capacity=50
queue root.b capacity=25
queue root.b.ba capacity=50
queue root.b.bb capacity=25 maximum-capacity=75 user-limit-factor=100
queue root.b.bc capacity=25
queue root.c capacity=25
node n5 mb=65536 gpus=8
node n7 mb=65536 gpus=8
job j1 queue=root.b.bb user=ann am=2048 heddle.gang=2 heddle.gang.timeout=20s
ask j1 count=56 mb=4096 gpus=1 life=4
job j2 queue=root.a user=bob am=2048 keep=true heddle.gang=2 heddle.gang.timeout=24h
ask j2 count=2 mb=4096 gpus=8 life=10
job j4 queue=root.c user=ann am=1024
ask j4 count=1 mb=4096 vcores=32 gpus=8 life=10

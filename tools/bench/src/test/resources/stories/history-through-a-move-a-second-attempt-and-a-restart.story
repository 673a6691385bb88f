# The history lines must give each queue its own part of the job, and count nothing twice.
queue root.a capacity=50 user-limit-factor=2
queue root.b capacity=50 user-limit-factor=2
node n1 mb=32768
job j1 queue=root.a am=2048
ask j1 count=9 mb=4096
wait seconds=20
move j1 queue=b
wait seconds=5
fail j1
wait seconds=10
restart
wait seconds=7
end j1

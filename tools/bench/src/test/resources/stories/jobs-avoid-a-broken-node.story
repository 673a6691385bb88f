# The broken node stays the emptiest, so a policy that knew no better would keep choosing it.
node n1
node n2
node n3
job filler
ask filler count=24 mb=4096
wait seconds=10
node n4
break n4
job j1
ask j1 count=2 mb=8192
wait seconds=20
job j2
ask j2 count=2 mb=8192
wait seconds=20
job j3
ask j3 count=2 mb=8192

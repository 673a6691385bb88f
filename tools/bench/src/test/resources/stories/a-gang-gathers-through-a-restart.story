# The gang loses the node that it has gathered, and must still start whole.
node n1
node n2
job first
ask first count=2 mb=65536
job gang heddle.gang=2
ask gang count=2 mb=65536
finish first count=1
wait seconds=2
restart
wait seconds=2
finish first count=1

# One job's containers have just failed on a node, which another job then asks for by name.
label x exclusive=false
queue root.a capacity=100
node n1 mb=32768 label=x
node n2 mb=32768 label=x
node n3 mb=32768 label=x kind=spot
node n5 mb=32768 label=x kind=spot
break n3
job j1 queue=root.a heddle.nodes.require=kind=spot
ask j1 count=20 mb=2048 vcores=4
job j2 queue=root.a user=cat
ask j2 count=80 mb=2048 near=n3

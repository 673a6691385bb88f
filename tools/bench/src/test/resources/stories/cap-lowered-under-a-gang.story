# A cap is lowered while a gang gathers, so it gives back what the cap no longer allows.
set dominant=true policy=pack
label x exclusive=false
queue root
queue root.a capacity=50
queue root.b capacity=50
node n2 mb=16384 label=x
node n3 mb=16384 vcores=32 rack=2 kind=spot
node n4 mb=16384 vcores=32 rack=0 kind=spot
node n5 mb=16384 vcores=32 rack=1 label=x kind=spot
node n6 mb=16384 vcores=32 rack=2 label=x kind=spot
node n7 mb=16384 vcores=32 rack=0 label=x kind=spot
job j2 queue=root.a user=bob priority=2
ask j2 count=4 mb=8192 vcores=16 label=x
wait seconds=4
job j5 queue=root.a user=bob heddle.gang=9
ask j5 count=11 mb=8192 vcores=16
job j8 queue=root.a user=cat priority=8 heddle.gang=2
ask j8 count=2 mb=4096 label=x
refresh root.a.heddle.max-per-host=1

# Hadoop saves b's headroom up for an ask that never fits it, so a needs more than the free room.
queue root.a capacity=[memory=98304,vcores=48]
queue root.b capacity=[memory=98304,vcores=48]
queue root.b.ba capacity=[memory=49152,vcores=24] maximum-capacity=[memory=49152,vcores=24]
queue root.b.bb capacity=[memory=24576,vcores=12]
queue root.b.bc capacity=[memory=24576,vcores=12]
node n1 mb=65536
node n2 mb=65536
node n3 mb=65536
job j1 queue=root.a
ask j1 count=24 mb=8192
wait seconds=1
job j2 queue=root.b.ba heddle.max-per-host=2
ask j2 count=3 mb=65536
wait seconds=1

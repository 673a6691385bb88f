# A user of half the weight has a higher limit once the capped job's user no longer counts.
queue root.a capacity=[memory=6553,vcores=12]
queue root.b capacity=[memory=58982,vcores=115]
queue root.b.ba capacity=[memory=14745,vcores=28]
queue root.b.bb capacity=[memory=44236,vcores=86] user-limit-factor=100 user-settings.ann.weight=0.5
node n2 mb=16384
node n3 mb=16384
node n4 mb=16384
job j1 queue=root.b.bb user=cat heddle.max-per-host=1
ask j1 count=4 mb=1024
job j2 queue=root.b.bb am=2048
ask j2 count=4 mb=8192

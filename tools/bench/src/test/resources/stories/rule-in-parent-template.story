# A rule in a parent template binds the queues below.
queue root auto-queue-creation-v2.enabled=true auto-queue-creation-v2.parent-template.heddle.max-per-host=1
queue root.a capacity=50w
queue root.b capacity=25w
queue root.c capacity=25w
node n1 mb=65536
job j2 queue=root.team.sub
ask j2 count=2 mb=16384

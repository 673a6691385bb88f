# No weight gives this queue a whole vcore, so none is advised.
set dominant=true
queue root.a capacity=10w
queue root.a.aa capacity=50w
queue root.a.ab capacity=25w
queue root.a.ac capacity=25w auto-queue-creation-v2.enabled=true
queue root.a.ac.aca capacity=50w
queue root.a.ac.acb capacity=25w
queue root.a.ac.acc capacity=25w
queue root.b capacity=90w
node n3 mb=32768
job j1 queue=root.a.ac.new
job j2 queue=root.a.ac.new

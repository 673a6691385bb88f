# The note on a long wait is not a job's last word.
node n1
job j1
ask j1 count=2 mb=65536

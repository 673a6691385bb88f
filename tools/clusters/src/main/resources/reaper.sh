# Waits until standard input closes, then kills every process whose environment holds the entry $1.
# Its parent holds the other end, so this also happens when the parent is killed outright.
trap '' HUP INT TERM
read -r _
for _ in $(seq 200); do
  pids=$(grep -lzxF -e "$1" /proc/[0-9]*/environ 2>/dev/null | cut -d/ -f3)
  [ -n "$pids" ] || exit 0
  kill -KILL $pids 2>/dev/null
  sleep 0.05
done
exit 1

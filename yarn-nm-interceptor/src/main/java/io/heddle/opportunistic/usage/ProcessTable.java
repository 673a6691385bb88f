package io.heddle.opportunistic.usage;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Measures any number of containers with one listing of {@code /proc}. A container is its first
 * process, all that descend from that, and all in its session. Any other process is read when it is
 * first seen, and then seldom. For one thread at a time.
 */
@InterfaceAudience.Private
public final class ProcessTable {
  /** Linux shows programs 100 ticks a second, whatever its own rate. */
  private static final int TICK_MILLIS = 10;

  private static final int DEEPEST_DESCENT = 256;

  /** An id may pass to a container's process between two scans, so none is trusted for longer. */
  private static final int SCANS_TRUSTED = 32;

  /** One container's processes together. */
  public static final class Tree {
    /** Resident, and not the page cache's. */
    public long memoryKb;

    /** The most that any one of them has had, also between scans. */
    public long peakKb;

    /** Since the container's start, with children that have ended. */
    public long cpuMillis;

    /** The first, and any other that leads a process group: what it takes to signal them all. */
    public final Set<Integer> groups = new TreeSet<>();

    public final List<Integer> pids = new ArrayList<>();
  }

  private final File proc;
  private final ProcFile reader = new ProcFile();
  private Map<Integer, Task> known = new HashMap<>();
  private long scans;

  public ProcessTable(File proc) {
    this.proc = proc;
  }

  /** By its first process, each of these containers that has a process left. */
  public Map<Integer, Tree> scan(Set<Integer> roots) throws IOException {
    Map<Integer, Tree> trees = new HashMap<>();
    String[] names = proc.list();
    if (names == null) {
      throw new IOException("Cannot list " + proc);
    }
    scans++;
    Map<Integer, Task> before = known;
    known = new HashMap<>(2 * names.length);
    for (String name : names) {
      int pid = (int) ProcFile.numberAt(0, name);
      Task task = before.get(pid);
      if (task != null) {
        task.isNew = false;
        if (task.root < 0 && (scans + pid) % SCANS_TRUSTED == 0) {
          readStat(task);
        }
        known.put(pid, task);
      } else if (pid > 0) {
        task = new Task(pid);
        if (readStat(task)) {
          known.put(pid, task);
        }
      }
    }
    for (Task task : known.values()) {
      Integer root = rootOf(task, roots);
      if (root != null && (task.isNew || readStat(task)) && !task.hasEnded) {
        task.root = root;
        add(task, trees.computeIfAbsent(root, none -> new Tree()));
      }
    }
    return trees;
  }

  /** Forgets all processes, whose ids may be used again before the next scan. */
  public void clear() {
    known.clear();
  }

  /** A process stays its container's when its parent ends. */
  private @Nullable Integer rootOf(Task task, Set<Integer> roots) {
    Task next = task;
    for (int depth = 0; next != null && depth < DEEPEST_DESCENT; depth++) {
      for (int candidate : new int[] {next.pid, next.root, next.session}) {
        if (roots.contains(candidate) && !isReused(candidate, next)) {
          return candidate;
        }
      }
      next = isReused(next.parent, next) ? null : known.get(next.parent);
    }
    return null;
  }

  /** Whether an id that a process was seen to descend from is now a younger one's. */
  private boolean isReused(int ancestor, Task task) {
    Task holder = known.get(ancestor);
    return holder != null && holder.startedAt > task.startedAt;
  }

  private void add(Task task, Tree tree) {
    tree.pids.add(task.pid);
    tree.cpuMillis += task.ticks * TICK_MILLIS;
    if (task.group == task.pid || task.pid == task.root) {
      tree.groups.add(task.pid);
    }
    // Until it runs a program of its own, a child shows its parent's memory.
    Task parent = known.get(task.parent);
    if (task.isNew
        && task.pid != task.root
        && parent != null
        && (parent.isNew || readStat(parent))
        && parent.virtualBytes == task.virtualBytes) {
      return;
    }
    String status = read(task, "status");
    long cachedKb = ProcFile.after("\nRssFile:", status);
    task.mostCachedKb = Math.max(task.mostCachedKb, cachedKb);
    tree.memoryKb += ProcFile.after("\nVmRSS:", status) - cachedKb;
    tree.peakKb = Math.max(tree.peakKb, ProcFile.after("\nVmHWM:", status) - task.mostCachedKb);
  }

  /** False if the process is gone, or its id is now another's. */
  private boolean readStat(Task task) {
    String stat = read(task, "stat");
    // The command's name comes before, and may hold anything.
    int at = stat.lastIndexOf(") ") + 2;
    if (at < 2 || at >= stat.length()) {
      return false;
    }
    boolean zombie = stat.charAt(at) == 'Z';
    // Numbered as in proc(5).
    long[] fields = new long[24];
    for (int field = 4; field < fields.length; field++) {
      at = stat.indexOf(' ', at) + 1;
      fields[field] = ProcFile.numberAt(at, stat);
    }
    boolean same = task.isNew || task.startedAt == fields[22];
    task.root = same ? task.root : -1;
    task.parent = (int) fields[4];
    task.group = (int) fields[5];
    task.session = (int) fields[6];
    task.ticks = fields[14] + fields[15] + fields[16] + fields[17];
    task.hasEnded = zombie && fields[20] <= 1;
    task.startedAt = fields[22];
    task.virtualBytes = fields[23];
    return same;
  }

  /** Empty if the process has just ended. */
  private String read(Task task, String file) {
    try {
      return reader.read(new File(proc, task.pid + "/" + file));
    } catch (IOException e) {
      return "";
    }
  }

  private static final class Task {
    final int pid;
    boolean isNew = true;
    boolean hasEnded;
    int root = -1;
    int parent;
    int group;
    int session;
    long ticks;
    long startedAt;
    long virtualBytes;
    long mostCachedKb;

    Task(int pid) {
      this.pid = pid;
    }
  }
}

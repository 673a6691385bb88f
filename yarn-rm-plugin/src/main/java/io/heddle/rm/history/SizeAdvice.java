package io.heddle.rm.history;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** A smaller amount of memory that would have done for a job's containers of one size, if any. */
@InterfaceAudience.Private
public final class SizeAdvice {
  /** To be said wherever advice is shown. */
  public static final String CAVEAT =
      "A JVM grows into its heap, so a peak shows what it was allowed as much as what it needs: less"
          + " may do, and a peak near the size proves no need. A smaller heap collects garbage more"
          + " often, and larger input needs more. A limit on virtual memory shrinks with the size. Try a"
          + " new size on one run first.";

  private static final String UNPROVEN =
      " No measured run has succeeded so far, so the peak may be too low.";

  /** The advised size is this many times the peak, or more. */
  private static final double MARGIN = 1.25;

  /** The least part of the containers' time that must have been measured. */
  private static final double LEAST_MEASURED = 0.5;

  /** A change must save this part of the size. */
  private static final double LEAST_SAVING = 0.1;

  private static final long FINEST_STEP_MB = 128;

  /** Spark adds a tenth of the heap to its ask, and at least this. */
  private static final long SPARK_OVERHEAD_MB = 384;

  /** Spark refuses to start with a heap under 450 MB. */
  private static final long SPARK_LEAST_HEAP_MB = 512;

  /** The part of a container that MapReduce and Tez give the heap by default. */
  private static final double HEAP_SHARE = 0.8;

  /** Over all runs. */
  public final SizeUse use;

  public final int runs;

  /** Null if no smaller size is advised. */
  public final @Nullable Long advisedMb;

  /** The keys to set, with their values. Empty without advice, or for an unknown framework. */
  public final Map<String, String> settings = new LinkedHashMap<>();

  /** The advice in sentences, or why there is none. It has no text of a user's. */
  public final String text;

  /**
   * Works the advice out.
   *
   * @param neededMb the peak, or more if the job has shown at another size that it needs more
   * @param proven whether a run that succeeded was measured
   */
  SizeAdvice(
      String applicationType, SizeUse use, int runs, long neededMb, boolean proven, long stepMb) {
    this.use = use;
    this.runs = runs;
    String type = applicationType.toUpperCase(Locale.ROOT);
    long mb = sizeFor(neededMb, type.equals("SPARK"), stepMb);
    String objection = objection(use, mb);
    String elsewhere =
        neededMb > use.peakMb ? " At another size it needed " + neededMb + " MB or more." : "";
    this.advisedMb = objection == null ? mb : null;
    this.text =
        objection == null
            ? mb + " MB would have done." + elsewhere + (proven ? "" : UNPROVEN) + addKeys(type, mb)
            : objection + elsewhere;
  }

  /** One run's own figures, for someone who may not see the runs that advice would rest on. */
  public SizeAdvice(SizeUse own) {
    this.use = own;
    this.runs = 1;
    this.advisedMb = null;
    this.text = "This job's runs have different viewers, so only its owner and admins get advice.";
  }

  /** What the advised size would have saved, over all runs. */
  public double savedMbSeconds() {
    return advisedMb == null
        ? 0
        : use.totals.allocatedMbSeconds * (1 - (double) advisedMb / use.size.mb);
  }

  private static long sizeFor(long peakMb, boolean spark, long stepMb) {
    long needed = (long) Math.ceil(peakMb * MARGIN);
    if (spark) {
      // All of the peak may have been heap, and the overhead comes on top of that.
      needed = Math.max(needed, Math.max(peakMb, SPARK_LEAST_HEAP_MB) + SPARK_OVERHEAD_MB);
    }
    return roundUp(roundUp(Math.max(1, needed), FINEST_STEP_MB), Math.max(1, stepMb));
  }

  private static long roundUp(long mb, long step) {
    return (mb + step - 1) / step * step;
  }

  private static @Nullable String objection(SizeUse use, long mb) {
    if (use.outOfMemory > 0) {
      return "Keep or raise it: " + use.outOfMemory + " of these ran out of memory.";
    } else if (!use.totals.isMeasured()) {
      return "No NodeManager has reported their use.";
    } else if (use.totals.measuredMbSeconds < LEAST_MEASURED * use.totals.allocatedMbSeconds) {
      return "Less than half of their time was measured, which is too little to advise on.";
    }
    return mb > use.size.mb * (1 - LEAST_SAVING) ? "No smaller size leaves a margin." : null;
  }

  /** Notes the framework's keys, and says what else is to be minded. */
  private String addKeys(String type, long mb) {
    boolean master = use.role == Role.MASTER;
    switch (type) {
      case "SPARK":
        String process = master ? "spark.driver" : "spark.executor";
        long heap = Math.min(mb - SPARK_OVERHEAD_MB, mb * 10 / 11);
        settings.put(process + ".memory", heap + "m");
        return " That leaves "
            + (mb - heap)
            + " MB for Spark's default overhead. If the job sets "
            + process
            + ".memoryOverhead"
            + (master ? "" : ", off-heap or PySpark memory")
            + ", keep that: it comes on top of this heap. Leave a heap that is smaller already."
            + (master ? " In client mode the key is spark.yarn.am.memory." : "");
      case "TEZ":
        settings.put(
            master ? "tez.am.resource.memory.mb" : "tez.task.resource.memory.mb",
            Long.toString(mb));
        return master
            ? heapNote("tez.am.launch.cmd-opts", mb)
            : " Under Hive the key is hive.tez.container.size."
                + heapNote(
                    "tez.task.launch.cmd-opts, hive.tez.java.opts or, under Hive, mapreduce.map.java.opts",
                    mb)
                + " tez.runtime.io.sort.mb must fit in the heap.";
      case "MAPREDUCE":
        if (master) {
          // Unlike a task's heap, the master's does not follow its container.
          settings.put("yarn.app.mapreduce.am.resource.mb", Long.toString(mb));
          settings.put("yarn.app.mapreduce.am.command-opts", heapOption(mb));
          return " Keep any other options of the master's JVM.";
        }
        String task = "mapreduce." + use.role.key();
        settings.put(task + ".memory.mb", Long.toString(mb));
        return heapNote(task + ".java.opts or mapred.child.java.opts", mb)
            + (use.role == Role.MAP ? " mapreduce.task.io.sort.mb must fit in the heap." : "");
      default:
        return "";
    }
  }

  private static String heapNote(String key, long mb) {
    return " If " + key + " sets a larger heap, lower that to " + heapOption(mb) + ".";
  }

  private static String heapOption(long mb) {
    return "-Xmx" + (long) (mb * HEAP_SHARE) + "m";
  }
}

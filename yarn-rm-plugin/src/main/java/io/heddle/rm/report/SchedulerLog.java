package io.heddle.rm.report;

import org.apache.hadoop.classification.InterfaceAudience;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The scheduler's loggers, which operators know by name. */
@InterfaceAudience.Private
public final class SchedulerLog {
  public static final Logger LOG = LoggerFactory.getLogger("io.heddle.rm.HeddleScheduler");

  /** One DEBUG line for each container. */
  public static final Logger PLACEMENTS = LoggerFactory.getLogger("io.heddle.rm.placements");

  /** What each application has asked for, held and used, in lines that later releases read. */
  public static final Logger HISTORY = LoggerFactory.getLogger("io.heddle.rm.history");

  private SchedulerLog() {}
}

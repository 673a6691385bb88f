package io.heddle.rm.engine;

import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Adds processors of AMs' calls in memory. Hadoop reads their key after the scheduler's start-up.
 */
@InterfaceAudience.Private
public final class AddedProcessors {
  private AddedProcessors() {}

  /** Puts it behind the site's processors, and ahead of Hadoop's own. */
  public static void add(
      Configuration conf, Class<? extends ApplicationMasterServiceProcessor> processor) {
    String key = YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;
    Set<String> processors = new LinkedHashSet<>(conf.getTrimmedStringCollection(key));
    processors.add(processor.getName());
    conf.set(key, String.join(",", processors));
  }
}

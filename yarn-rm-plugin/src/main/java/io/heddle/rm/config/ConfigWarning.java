package io.heddle.rm.config;

import io.heddle.common.log.LogText;
import org.apache.hadoop.classification.InterfaceAudience;

/** A key that the scheduler accepts, and that does nothing. Each part is a whole sentence. */
@InterfaceAudience.Private
public final class ConfigWarning {
  private static final int LONGEST_LINE = 1000;

  public final String key;
  public final String problem;
  public final String consequence;
  public final String fix;

  /** False if the operator may have left the key there on purpose. */
  public final boolean isMistake;

  ConfigWarning(String key, String problem, String consequence, String fix, boolean isMistake) {
    this.key = key;
    this.problem = problem;
    this.consequence = consequence;
    this.fix = fix;
    this.isMistake = isMistake;
  }

  /** One line that is safe to log. */
  @Override
  public String toString() {
    return LogText.printable(key + ": " + problem + " " + consequence + " " + fix, LONGEST_LINE);
  }
}

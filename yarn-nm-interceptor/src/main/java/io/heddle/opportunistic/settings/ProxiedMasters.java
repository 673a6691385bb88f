package io.heddle.opportunistic.settings;

import java.util.Locale;
import org.apache.hadoop.classification.InterfaceAudience;

/** Which of the AMs that a NodeManager starts dial its proxy. */
@InterfaceAudience.Private
public enum ProxiedMasters {
  OPTED_IN,
  ALL,
  NONE;

  static ProxiedMasters parse(String text) {
    return valueOf(text.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** Whether an AM is one of them. */
  public boolean includes(boolean optedIn) {
    return this == ALL || (this == OPTED_IN && optedIn);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

package io.heddle.rm.history;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** What an application has asked for since its previous such line. A {@link JobLine} follows it. */
@InterfaceAudience.Private
public final class AskLine implements HistoryLine {
  private final String id;

  /** When it was written. */
  public final long at;

  /** The earliest first. */
  public final List<Asked> asks;

  /** How many containers were asked for beside these, once the line was full. */
  public final long leftOut;

  public AskLine(String id, long at, List<Asked> asks, long leftOut) {
    this.id = id;
    this.at = at;
    this.asks = Collections.unmodifiableList(asks);
    this.leftOut = leftOut;
  }

  @Override
  public String id() {
    return id;
  }
}

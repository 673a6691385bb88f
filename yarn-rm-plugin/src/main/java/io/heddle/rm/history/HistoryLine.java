package io.heddle.rm.history;

import org.apache.hadoop.classification.InterfaceAudience;

/** What one line says: a {@link JobLine} or an {@link AskLine}. */
@InterfaceAudience.Private
public interface HistoryLine {
  /** The application's id. */
  String id();
}

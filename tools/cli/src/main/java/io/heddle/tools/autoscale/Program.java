package io.heddle.tools.autoscale;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One of the operator's two commands. The loop does not wait for it. */
interface Program {
  /** How a run ended. */
  enum Result {
    SUCCEEDED,
    /** It could not start, or said that it failed. */
    FAILED,
    /** It was killed, so what it had done by then is unknown. */
    KILLED
  }

  /** The cause is worded to follow the command's name. */
  record End(Result result, String cause) {}

  /** A run that has been started. */
  interface Run {
    /** Empty while it runs. It is killed once it has taken too long. */
    Optional<End> poll();
  }

  Run start(List<String> hosts, Map<String, String> environment);
}

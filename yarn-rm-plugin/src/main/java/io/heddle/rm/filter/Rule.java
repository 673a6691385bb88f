package io.heddle.rm.filter;

import io.heddle.rm.api.Verdict;

/** A built-in filter. It may know more of the request than a plugin does. */
interface Rule {
  Verdict filter(Request request, Node node);

  /** What an operator is told has refused the node. */
  default Refuser refuser() {
    return Refuser.FILTER;
  }
}

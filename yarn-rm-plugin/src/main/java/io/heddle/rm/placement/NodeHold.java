package io.heddle.rm.placement;

import org.apache.hadoop.classification.InterfaceAudience;

/** A node that a feature has set aside for one ask. No other ask may use it meanwhile. */
@InterfaceAudience.Private
public final class NodeHold {
  public final AskState ask;

  /** The application whose ask that is. */
  public final Object application;

  /** What the ask is told. */
  public final Reason reason;

  final Fit refusal;

  /** {@code toOthers} is what other asks are told of the node. */
  public NodeHold(AskState ask, Object application, Reason reason, String toOthers) {
    this.application = application;
    this.ask = ask;
    this.reason = reason;
    this.refusal = new Fit(Fit.Kind.NOT_NOW, Fit.Hurdle.HOLD, toOthers);
  }
}

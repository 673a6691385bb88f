package io.heddle.rm.placement;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Why one ask waits, as given by whoever refused it. The page, the application's diagnostics and
 * the activities API all show this value. Immutable.
 */
@InterfaceAudience.Private
public final class Reason {
  public final Cause cause;

  /**
   * Whole sentences. They may hold the words of the ask's own user, and nothing of another
   * application.
   */
  public final String text;

  /** The node that the text is about, if there is one. */
  public final @Nullable String node;

  /** Set if the ask waits for room that others hold, unless that is on its {@link #node}. */
  public final @Nullable Scope scope;

  /** Few refusals are ever read, and advice can take some working out. */
  private final Supplier<@Nullable Advice> advice;

  public Reason(Cause cause, String text, @Nullable Advice advice) {
    this(cause, text, advice, null);
  }

  public Reason(Cause cause, String text, @Nullable Advice advice, @Nullable String node) {
    this(cause, text, () -> advice, node, null);
  }

  private Reason(
      Cause cause,
      String text,
      Supplier<@Nullable Advice> advice,
      @Nullable String node,
      @Nullable Scope scope) {
    this.cause = cause;
    this.text = text;
    this.advice = advice;
    this.node = node;
    this.scope = scope;
  }

  /** What would end it; null if no setting would. Needs the scheduler's lock. */
  public @Nullable Advice advice() {
    return advice.get();
  }

  public Reason followedBy(String sentence) {
    return new Reason(cause, text + " " + sentence, advice, node, scope);
  }

  /** The advice counts only if the reason has none yet. */
  public Reason orAdvising(Supplier<@Nullable Advice> other) {
    return new Reason(
        cause,
        text,
        () -> {
          Advice own = advice.get();
          return own != null ? own : other.get();
        },
        node,
        scope);
  }

  public Reason advising(Function<Advice, @Nullable Advice> changed) {
    return new Reason(
        cause,
        text,
        () -> Optional.ofNullable(advice.get()).map(changed).orElse(null),
        node,
        scope);
  }

  public Reason within(@Nullable Scope room) {
    return new Reason(cause, text, advice, node, room);
  }
}

package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.hadoop.Signer;
import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.placement.AskBook;
import io.heddle.opportunistic.placement.ClusterView;
import io.heddle.opportunistic.placement.Placement;
import io.heddle.opportunistic.placement.Placer;
import io.heddle.opportunistic.wire.Briefing;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Proposal;
import io.heddle.opportunistic.wire.Reply;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.jspecify.annotations.Nullable;

/** Turns an attempt's waiting asks into the next call. Not thread-safe. */
final class CallBuilder {
  private final NodeManagerAccess nodeManager;
  private final ClusterView view;
  private final int maxPerCall;
  private final Random random = new Random();
  private @Nullable Briefing briefing;
  private List<Placement> placed = Collections.emptyList();
  private Set<AskKey> heldBack = Collections.emptySet();

  CallBuilder(NodeManagerAccess nodeManager, ClusterView view, int maxPerCall) {
    this.nodeManager = nodeManager;
    this.view = view;
    this.maxPerCall = maxPerCall;
  }

  /**
   * Places and mints what it can. The placements count as load until {@link #finish}.
   *
   * @param state the attempt's state with this call's asks
   * @param asks this call's asks
   * @return the sealed call
   */
  byte[] plan(AttemptState state, List<Ask> asks)
      throws InvalidResourceRequestException, IOException {
    List<Ask> toValidate = Conversions.toValidate(asks, state.book);
    // A request waits for the load of a host that it names, but never two calls in a row.
    Set<AskKey> hostsOnly = view.namingUnseenPlaces(asks);
    hostsOnly.removeAll(heldBack);
    heldBack = hostsOnly;

    Signer signer = nodeManager.signer();
    List<Proposal> proposals = Collections.emptyList();
    Briefing known = briefing;
    if (known != null && state.book.waiting() > 0) {
      int limit = Math.min(maxPerCall, known.allowance);
      placed = view.place(new Placer(state.book, known.rules, state.blacklist, hostsOnly, limit));
      proposals = nodeManager.mint(placed, known, signer);
    }
    AskBook rest =
        state.book.less(
            placed.stream()
                .filter(placement -> placement.intent != Intent.STAND_IN)
                .map(Placement::asGrant)
                .collect(Collectors.toList()));
    Call call =
        new Call(
            state.sequence + 1,
            toValidate,
            state.book.totals(Call.MAX_WAITING),
            proposals,
            rest.wantedPlaces(Call.MAX_PLACES, random));
    return signer.seal(call, nodeManager.attempt());
  }

  /** Takes in a new reply. */
  void learn(Reply reply) {
    briefing = reply.briefing;
    if (briefing != null) {
      view.learn(briefing.sample, placed, reply.grants);
    }
  }

  /** Ends a call, however it went. */
  void finish() {
    view.settle(placed);
    placed = Collections.emptyList();
  }
}

package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.MalformedException;
import io.heddle.opportunistic.wire.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's conversation with the ResourceManager.
 *
 * <p>Each of the AM's calls is one call to the ResourceManager, under the AM's own response id, and
 * changes the state only once it is answered. So a failed call leaves no trace, and a repeated one
 * gets the ResourceManager's first answer again, whose sequence tells whether it was committed.
 */
final class AttemptSession {
  /** An attempt that has asked within this time keeps the view fresh even with nothing waiting. */
  private static final long ACTIVE_MILLIS = 30_000;

  private static final long REFRESH_MILLIS = 500;
  private static final int NO_CALL = -1;
  private static final String FALLBACK =
      "Opportunistic asks go to the ResourceManager's own allocator";

  private final NodeManagerAccess nodeManager;
  private final SharedState shared;
  private final CallBuilder calls;
  private final ApplicationMasterProtocol next;

  /** Guards the state's replacement against {@link #close}, which must not wait for a call. */
  private final Object commitLock = new Object();

  private volatile AttemptState state = AttemptState.PASSED_ON;
  private boolean closed;
  private long activeUntil = Long.MIN_VALUE;

  /** The processor takes a call without a message to mean that the interceptor is gone. */
  private boolean processorExpectsCall;

  private int unansweredResponseId = NO_CALL;

  /** Asks that were kept back from the ResourceManager before a fallback. */
  private List<Ask> owed = Collections.emptyList();

  private int owedSinceResponseId = NO_CALL;

  AttemptSession(
      NodeManagerAccess nodeManager,
      SharedState shared,
      int maxPerCall,
      ApplicationMasterProtocol next) {
    this.nodeManager = nodeManager;
    this.shared = shared;
    this.calls = new CallBuilder(nodeManager, shared.view, maxPerCall);
    this.next = next;
  }

  /**
   * Carries on after the NodeManager's restart. An attempt that registered without the interceptor
   * has its asks in the ResourceManager, and stays there until it registers again.
   */
  synchronized void recover(byte @Nullable [] stored) {
    if (stored == null) {
      shared.metrics.fallbacks.incr();
      return;
    }
    try {
      commit(AttemptState.decode(stored));
      processorExpectsCall = true;
    } catch (MalformedException e) {
      fallBack("an attempt's stored state is unreadable", e.getMessage());
    }
  }

  /** Starts afresh: an AM that registers again, after an RM's restart, restates all its asks. */
  synchronized RegisterApplicationMasterResponse register(RegisterApplicationMasterRequest request)
      throws YarnException, IOException {
    RegisterApplicationMasterRequest greeting;
    try {
      greeting =
          Carrier.withCall(request, nodeManager.signer().seal(Call.HELLO, nodeManager.attempt()));
    } catch (RuntimeException | LinkageError e) {
      fallBackAfterFault(e);
      return next.registerApplicationMaster(request);
    }
    RegisterApplicationMasterResponse response = next.registerApplicationMaster(greeting);
    owed = Collections.emptyList();
    processorExpectsCall = false;
    unansweredResponseId = NO_CALL;
    byte[] answer = Carrier.takeReply(response);
    if (answer == null) {
      fallBackForLackOfProcessor();
      return response;
    }
    Reply reply = read(answer);
    if (reply != null) {
      calls.learn(reply);
      commit(AttemptState.REGISTERED);
    }
    return response;
  }

  synchronized AllocateResponse allocate(AllocateRequest fromAm) throws YarnException, IOException {
    AllocateRequest request = fromAm;
    try {
      AttemptState proposed = state;
      List<Ask> asks = Collections.emptyList();
      AllocateRequest withCall = null;
      try {
        request = Carrier.withoutCall(fromAm);
        if (state.intercepted) {
          asks = opportunisticAsks(request);
        }
        if (state.intercepted) {
          proposed = withChanges(asks, request.getResourceBlacklistRequest());
          withCall = asks.isEmpty() && !hasReasonToCall() ? null : prepare(request, proposed, asks);
        }
      } catch (RuntimeException | LinkageError e) {
        if (state.intercepted) {
          owe(state.book.totals(Integer.MAX_VALUE), NO_CALL);
          fallBackAfterFault(e);
        }
      }
      if (!state.intercepted) {
        return passOn(request);
      }
      processorExpectsCall |= withCall != null;
      AllocateResponse response = next.allocate(withCall == null ? request : withCall);
      byte[] answer = Carrier.takeReply(response);
      if (withCall == null) {
        commit(proposed);
      } else if (answer == null) {
        onSilence(proposed, request.getResponseId());
      } else {
        onAnswer(answer, proposed, asks, request.getResponseId());
      }
      return response;
    } finally {
      calls.finish();
    }
  }

  /** Ends the attempt's share of the metrics and its writes to the state store. */
  void close() {
    synchronized (commitLock) {
      if (!closed) {
        closed = true;
        shared.metrics.waiting.decr(state.book.waiting());
      }
    }
  }

  /** The request's opportunistic asks. Falls back if this NodeManager cannot mint one of them. */
  private List<Ask> opportunisticAsks(AllocateRequest request)
      throws InvalidResourceRequestException {
    List<Ask> asks = new ArrayList<>();
    for (ResourceRequest ask : request.getAskList()) {
      if (Conversions.isOpportunistic(ask)) {
        String unknownType = Conversions.unknownTypeIn(ask);
        if (unknownType != null) {
          owe(state.book.totals(Integer.MAX_VALUE), NO_CALL);
          fallBack(
              "an ask names a type that this NodeManager's resource-types.xml lacks", unknownType);
          break;
        }
        asks.add(Conversions.toAsk(ask));
      }
    }
    return asks;
  }

  private AttemptState withChanges(List<Ask> asks, @Nullable ResourceBlacklistRequest blacklist) {
    AttemptState changed = state.withBook(state.book.with(asks));
    return blacklist == null
        ? changed
        : changed.withBlacklist(
            blacklist.getBlacklistAdditions(), blacklist.getBlacklistRemovals());
  }

  private boolean hasReasonToCall() {
    return processorExpectsCall
        || state.book.waiting() > 0
        || (shared.clock.monotonicMillis() < activeUntil
            && shared.view.isOlderThan(REFRESH_MILLIS));
  }

  /** A copy of the request with Heddle's call in place of the opportunistic asks. */
  private AllocateRequest prepare(AllocateRequest request, AttemptState proposed, List<Ask> asks)
      throws InvalidResourceRequestException, IOException {
    if (proposed.book.waiting() > 0) {
      activeUntil = shared.clock.monotonicMillis() + ACTIVE_MILLIS;
    }
    List<ResourceRequest> guaranteed = new ArrayList<>(request.getAskList());
    guaranteed.removeIf(Conversions::isOpportunistic);
    AllocateRequest copy = Carrier.withCall(request, calls.plan(proposed, asks));
    copy.setAskList(guaranteed);
    return copy;
  }

  private void onAnswer(byte[] answer, AttemptState proposed, List<Ask> asks, int responseId) {
    unansweredResponseId = NO_CALL;
    Reply reply = read(answer);
    if (reply == null) {
      // The processor has handed the earlier asks over itself.
      owe(asks, responseId);
    } else if (reply.sequence > state.sequence) {
      calls.learn(reply);
      processorExpectsCall = reply.asksWait;
      shared.metrics.granted.incr(reply.grants.size());
      shared.metrics.refused.incr(reply.refused);
      commit(proposed.after(reply));
    }
  }

  /**
   * No reply came. Once, that is the repeated answer to a call that carried no message; twice,
   * something further down the pipeline drops the messages.
   */
  private void onSilence(AttemptState proposed, int responseId) {
    if (unansweredResponseId == NO_CALL || unansweredResponseId == responseId) {
      unansweredResponseId = responseId;
      commit(proposed);
    } else {
      owe(proposed.book.totals(Integer.MAX_VALUE), responseId);
      fallBackForLackOfProcessor();
    }
  }

  /** Reads a reply, or falls back and returns null. */
  private @Nullable Reply read(byte[] answer) {
    try {
      Reply reply = Reply.decode(answer);
      if (reply.intercepted) {
        return reply;
      }
      fallBack("it has taken an attempt over", "see the ResourceManager's log");
    } catch (MalformedException e) {
      fallBack("its processor's reply cannot be read", e.getMessage());
    }
    return null;
  }

  private void owe(List<Ask> asks, int responseId) {
    if (!asks.isEmpty()) {
      owed = asks;
      owedSinceResponseId = responseId;
    }
  }

  private AllocateResponse passOn(AllocateRequest request) throws YarnException, IOException {
    // The ResourceManager would not read a repeat of the call that it has answered.
    boolean settles = !owed.isEmpty() && request.getResponseId() != owedSinceResponseId;
    if (settles) {
      Conversions.prepend(owed, request);
    }
    AllocateResponse response = next.allocate(request);
    Carrier.takeReply(response);
    if (settles) {
      owed = Collections.emptyList();
    }
    return response;
  }

  private void fallBackForLackOfProcessor() {
    fallBack(
        "no processor answers",
        "add io.heddle.opportunistic.rm.OpportunisticProcessor to "
            + YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS
            + " and check that no later interceptor rebuilds requests");
  }

  private void fallBackAfterFault(Throwable fault) {
    shared.reporter.fault("Heddle's interceptor failed", fault);
    fallBack("the interceptor failed, perhaps on a Hadoop whose internals differ", fault);
  }

  private void fallBack(String reason, @Nullable Object detail) {
    shared.reporter.warnOnce(
        FALLBACK + ", because " + reason, detail + " (first for " + nodeManager.attempt() + ")");
    shared.metrics.fallbacks.incr();
    commit(AttemptState.PASSED_ON);
  }

  private void commit(AttemptState committed) {
    synchronized (commitLock) {
      AttemptState before = state;
      state = committed;
      if (closed || committed == before) {
        return;
      }
      shared.metrics.waiting.incr(committed.book.waiting() - before.book.waiting());
      try {
        nodeManager.store(committed);
      } catch (IOException | RuntimeException | LinkageError e) {
        // The containers are recorded, so the AM must get its answer all the same.
        shared.reporter.fault("Heddle's interceptor cannot write to the state store", e);
      }
    }
  }
}

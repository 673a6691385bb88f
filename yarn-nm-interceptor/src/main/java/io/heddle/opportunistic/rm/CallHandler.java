package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.placement.AskBook;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.opportunistic.wire.Briefing;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Envelope;
import io.heddle.opportunistic.wire.MalformedException;
import io.heddle.opportunistic.wire.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/** Answers the interceptors' calls, around the rest of the processing chain. Thread-safe. */
final class CallHandler {
  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final ApplicationMasterServiceProcessor next;
  private final Reporter reporter;
  private final Clock clock;
  private final Attempts attempts;
  private final ProcessorMetrics metrics;
  private final Sampler sampler;
  private final Recorder recorder;
  private final boolean labelsEnabled;
  private final Set<String> enforcedPartitions;
  private final long tokenLifetimeMillis;

  CallHandler(
      RMContext context,
      CapacityScheduler scheduler,
      OpportunisticSettings settings,
      ApplicationMasterServiceProcessor next,
      Reporter reporter,
      Clock clock) {
    Configuration conf = context.getYarnConfiguration();
    NodeLoads loads = new NodeLoads(context, scheduler, settings, clock);
    this.context = context;
    this.scheduler = scheduler;
    this.next = next;
    this.clock = clock;
    this.reporter = reporter;
    this.attempts = new Attempts(context, scheduler, settings);
    this.metrics = new ProcessorMetrics(attempts::waiting);
    this.sampler =
        new Sampler(context, scheduler, loads, settings.get(OpportunisticSettings.SAMPLE_SIZE));
    this.recorder = new Recorder(context, scheduler, attempts, loads, metrics, reporter);
    this.labelsEnabled = YarnConfiguration.areNodeLabelsEnabled(conf);
    this.enforcedPartitions = YarnConfiguration.getExclusiveEnforcedPartitions(conf);
    this.tokenLifetimeMillis =
        conf.getInt(
            YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS);
    Reporter.register(ProcessorMetrics.NAME, "Heddle's opportunistic processor", metrics);
    reporter.started(
        "processor",
        settings.describe(
                OpportunisticSettings.MAX_CONTAINERS_PER_APPLICATION,
                OpportunisticSettings.MAX_CONTAINERS_PER_USER,
                OpportunisticSettings.MAX_QUEUED_PER_NODE,
                OpportunisticSettings.SAMPLE_SIZE)
            + "; queues hold up to "
            + loads.queueLimit());
  }

  void register(
      ApplicationAttemptId id,
      RegisterApplicationMasterRequest request,
      RegisterApplicationMasterResponse response)
      throws IOException, YarnException {
    byte[] message;
    Optional<Envelope> envelope;
    try {
      message = Carrier.callIn(request);
      envelope = message == null ? Optional.empty() : Envelope.decode(message);
    } catch (MalformedException e) {
      throw refuse(id, e);
    }
    next.registerApplicationMaster(id, request, response);
    RMApp application = context.getRMApps().get(id.getApplicationId());
    if (application == null) {
      return;
    }
    // Attempts without an interceptor are listed too: their containers count towards a user's cap.
    Attempt attempt = attempts.register(id, application.getUser());
    attempt.waiting = AskBook.EMPTY;
    attempt.intercepted = envelope.isPresent();
    if (envelope.isPresent()) {
      Reply reply = answer(attempt, application, envelope.get(), Call.HELLO, new Outcome());
      Carrier.addReply(response, reply.encode());
    } else if (message != null) {
      fallBack(attempt, "its interceptor's messages are of another version");
      Carrier.addReply(response, Reply.PASS_ON.encode());
    }
  }

  void allocate(ApplicationAttemptId id, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    byte[] message;
    Envelope envelope;
    Call call;
    try {
      message = Carrier.callIn(request);
      envelope = message == null ? null : Envelope.decode(message).orElse(null);
      call = envelope == null ? null : Call.decode(envelope.body);
    } catch (MalformedException e) {
      throw refuse(id, e);
    }
    Attempt attempt = attempts.get(id);
    RMApp application = context.getRMApps().get(id.getApplicationId());
    if (envelope == null
        || call == null
        || attempt == null
        || !attempt.intercepted
        || application == null) {
      allocateWithoutInterceptor(id, attempt, message != null, request, response);
      return;
    }
    try {
      validate(call, application);
    } catch (RuntimeException | LinkageError e) {
      fallBackAfterFault(attempt, e);
      allocateWithoutInterceptor(id, attempt, true, request, response);
      return;
    }
    next.allocate(id, request, response);

    // The answer now holds things that are told only once, so nothing below may throw.
    Outcome outcome = new Outcome();
    Reply reply = answer(attempt, application, envelope, call, outcome);
    if (!outcome.containers.isEmpty()) {
      ApplicationMasterServiceUtils.addToAllocatedContainers(response, outcome.containers);
    }
    Carrier.addReply(response, reply.encode(), outcome.nmTokens);
  }

  /**
   * An interceptor sends a message with every call while asks wait in it. If none comes, its
   * NodeManager was restarted without it, and Hadoop's allocator must be told of those asks.
   */
  private void allocateWithoutInterceptor(
      ApplicationAttemptId id,
      @Nullable Attempt attempt,
      boolean hasMessage,
      AllocateRequest request,
      AllocateResponse response)
      throws YarnException {
    if (attempt != null) {
      boolean asksWait = attempt.waiting.waiting() > 0;
      if (attempt.intercepted
          && (hasMessage
              || asksWait
              || request.getAskList().stream().anyMatch(Conversions::isOpportunistic))) {
        fallBack(attempt, "its interceptor is gone, passes asks on or is of another version");
      }
      if (asksWait) {
        Conversions.prepend(attempt.waiting.totals(Integer.MAX_VALUE), request);
      }
    }
    next.allocate(id, request, response);
    if (attempt != null) {
      attempt.waiting = AskBook.EMPTY;
    }
    if (hasMessage) {
      Carrier.addReply(response, Reply.PASS_ON.encode(), Collections.emptyList());
    }
  }

  private void validate(Call call, RMApp application) throws InvalidResourceRequestException {
    if (call.toValidate.isEmpty()) {
      return;
    }
    QueueRules rules = rulesOf(application);
    try {
      for (Ask ask : call.toValidate) {
        rules.validate(ask);
      }
    } catch (InvalidResourceRequestException e) {
      metrics.invalidAsks.incr();
      reporter.warn(
          "Invalid opportunistic ask", application.getApplicationId() + ": " + e.getMessage());
      throw e;
    }
  }

  /** Records the call's containers and prepares the next call. Never throws. */
  private Reply answer(
      Attempt attempt, RMApp application, Envelope envelope, Call call, Outcome outcome) {
    Briefing briefing = null;
    try {
      TokenVerifier verifier = new TokenVerifier(context, attempt, clock.wallMillis());
      if (verifier.isSigned(envelope)) {
        QueueRules rules = rulesOf(application);
        recorder.record(call.proposals, attempt, verifier, rules, outcome);
        briefing = brief(attempt, application, rules.toRules(), call, outcome);
      } else {
        metrics.badMessages.incr();
        outcome.refused = call.proposals.size();
        call.proposals.forEach(unused -> metrics.refused(Refusal.NOT_GENUINE));
        reporter.warn(
            "A message is not signed with this ResourceManager's key, as is usual just after its start",
            attempt.id);
      }
    } catch (RuntimeException | LinkageError e) {
      // The reply still reports what was recorded. The next call hands the rest over.
      fallBackAfterFault(attempt, e);
    }
    attempt.waiting = AskBook.EMPTY.with(call.waiting).less(outcome.grants);
    return new Reply(
        call.sequence,
        outcome.grants,
        outcome.refused,
        new ArrayList<>(outcome.blacklisted),
        attempt.waiting.waiting() > 0,
        briefing);
  }

  private Briefing brief(
      Attempt attempt, RMApp application, Rules rules, Call call, Outcome outcome) {
    Set<String> partitions = new LinkedHashSet<>();
    call.waiting.forEach(ask -> partitions.add(rules.partitionOf(ask.label)));
    if (partitions.isEmpty()) {
      partitions.add(rules.defaultPartition);
    }
    Size typical = call.waiting.isEmpty() ? rules.minimum : call.waiting.get(0).key.size;
    return new Briefing(
        rules,
        sampler.sample(outcome.nodes, call.places, partitions, typical),
        attempts.allowance(attempt),
        attempt.nextContainerId,
        tokenLifetimeMillis,
        Conversions.toBytes(
            application.getApplicationSubmissionContext().getLogAggregationContext()));
  }

  private QueueRules rulesOf(RMApp application) {
    return new QueueRules(context, scheduler, application, labelsEnabled, enforcedPartitions);
  }

  private void fallBackAfterFault(Attempt attempt, Throwable fault) {
    reporter.fault("Heddle's processor failed", fault);
    fallBack(attempt, "the processor failed, perhaps on a Hadoop whose internals differ");
  }

  private void fallBack(Attempt attempt, String reason) {
    attempt.intercepted = false;
    metrics.fallbacks.incr();
    reporter.warn(
        "Hadoop's allocator serves an attempt's opportunistic asks, because " + reason, attempt.id);
  }

  private YarnException refuse(ApplicationAttemptId id, MalformedException cause) {
    metrics.badMessages.incr();
    reporter.warn("Refused a malformed message", id + ": " + cause.getMessage());
    return new YarnException(
        "Heddle's processor refused a malformed message: " + cause.getMessage());
  }
}

package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.model.Ask;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/** Answers the interceptors' calls, around the rest of the processing chain. Thread-safe. */
final class CallHandler {
  /** A sample may end once it shows idle room for this many times an attempt's recent demand. */
  private static final int ROOM_PER_DEMAND = 4;

  private static final double DEMAND_KEPT_PER_CALL = 0.95;

  /** What a new attempt is taken to want, since its first ask may be its largest. */
  private static final int FIRST_DEMAND = 1000;

  private static final String OTHER_VERSION = "its interceptor's messages are of another version";

  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final ApplicationMasterServiceProcessor next;
  private final Reporter reporter;
  private final Clock clock;
  private final Attempts attempts;
  private final ProcessorMetrics metrics;
  private final Briefer briefer;
  private final DeviceGuard devices;
  private final UpdateGuard updates;
  private final DirectPlacement direct;
  private final boolean placesForAll;
  private final Recorder recorder;
  private final boolean labelsEnabled;
  private final Set<String> enforcedPartitions;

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
    Sampler sampler =
        new Sampler(context, scheduler, loads, settings.get(OpportunisticSettings.SAMPLE_SIZE));
    this.recorder = new Recorder(context, scheduler, attempts, loads, metrics, reporter);
    this.briefer = new Briefer(conf, sampler, attempts);
    this.devices = new DeviceGuard(settings);
    this.updates = new UpdateGuard(scheduler, devices);
    int maxPerCall = settings.get(OpportunisticSettings.MAX_CONTAINERS_PER_CALL);
    this.direct = new DirectPlacement(context, scheduler, briefer, recorder, clock, maxPerCall);
    this.placesForAll = settings.get(OpportunisticSettings.PLACE_IN_RESOURCEMANAGER);
    this.labelsEnabled = YarnConfiguration.areNodeLabelsEnabled(conf);
    this.enforcedPartitions = YarnConfiguration.getExclusiveEnforcedPartitions(conf);
    showWaitingAsksTo(scheduler);
    Reporter.register(ProcessorMetrics.NAME, "Heddle's opportunistic processor", metrics);
    reporter.started(
        "processor",
        settings.describe(
                OpportunisticSettings.MAX_CONTAINERS_PER_APPLICATION,
                OpportunisticSettings.MAX_CONTAINERS_PER_USER,
                OpportunisticSettings.MAX_QUEUED_PER_NODE,
                OpportunisticSettings.SAMPLE_SIZE,
                OpportunisticSettings.PLACE_IN_RESOURCEMANAGER,
                OpportunisticSettings.ALLOWED_RESOURCE_TYPES)
            + "; queues hold up to "
            + loads.queueLimit());
  }

  /** HeddleScheduler lists them on its page. */
  @SuppressWarnings("unchecked") // As it declares itself, in types that both jars have.
  private void showWaitingAsksTo(CapacityScheduler page) {
    if (page instanceof BiConsumer && page.getClass().getName().startsWith("io.heddle.")) {
      ((BiConsumer<
                  Function<ApplicationAttemptId, List<ResourceRequest>>,
                  Function<ApplicationAttemptId, Map<String, String>>>)
              page)
          .accept(
              id -> {
                Attempt attempt = attempts.get(id);
                return attempt == null
                    ? Collections.emptyList()
                    : attempt.waiting.totals(Call.MAX_WAITING).stream()
                        .map(Conversions::toRequest)
                        .collect(Collectors.toList());
              },
              id -> {
                Attempt attempt = attempts.get(id);
                return attempt == null ? Collections.emptyMap() : attempts.capsReached(attempt);
              });
    }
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
    attempt.placedHere = placesForAll;
    attempt.recentDemand = FIRST_DEMAND;
    attempt.intercepted = envelope.isPresent();
    if (envelope.isPresent()) {
      Reply reply =
          answer(attempt, () -> rulesOf(application), envelope.get(), Call.HELLO, new Outcome());
      Carrier.addReply(response, reply.encode());
    } else if (message != null) {
      fallBack(attempt, OTHER_VERSION);
      Carrier.addReply(response, Reply.PASS_ON.encode());
    }
  }

  void allocate(ApplicationAttemptId id, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    try {
      devices.check(request);
    } catch (InvalidResourceRequestException e) {
      throw invalid(id, e);
    }
    List<UpdateContainerError> refused = updates.refuse(request);
    serve(id, request, response);
    ApplicationMasterServiceUtils.addToUpdateContainerErrors(response, refused);
  }

  private void serve(ApplicationAttemptId id, AllocateRequest request, AllocateResponse response)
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
      allocateWithoutInterceptor(id, attempt, application, message != null, request, response);
      return;
    }
    QueueRules rules;
    try {
      rules = rulesOf(application);
      validate(id, call.toValidate, rules);
    } catch (RuntimeException | LinkageError e) {
      fallBackAfterFault(attempt, e);
      allocateWithoutInterceptor(id, attempt, application, true, request, response);
      return;
    }
    next.allocate(id, request, response);

    // The answer now holds things that are told only once, so nothing below may throw.
    Outcome outcome = new Outcome();
    Reply reply = answer(attempt, () -> rules, envelope, call, outcome);
    if (!outcome.containers.isEmpty()) {
      ApplicationMasterServiceUtils.addToAllocatedContainers(response, outcome.containers);
    }
    Carrier.addReply(response, reply.encode(), outcome.nmTokens);
  }

  /**
   * An interceptor sends a message with every call while asks wait in it. If none comes, its
   * NodeManager was restarted without it, and the ResourceManager must take those asks over.
   */
  private void allocateWithoutInterceptor(
      ApplicationAttemptId id,
      @Nullable Attempt attempt,
      @Nullable RMApp application,
      boolean hasMessage,
      AllocateRequest request,
      AllocateResponse response)
      throws YarnException {
    if (attempt != null
        && attempt.intercepted
        && (hasMessage
            || attempt.waiting.waiting() > 0
            || request.getAskList().stream().anyMatch(Conversions::isOpportunistic))) {
      // These wait for want of room. Hadoop's allocator would send them all to full queues, which
      // the ResourceManager then trims by killing.
      List<Ask> totals = attempt.waiting.totals(Integer.MAX_VALUE);
      attempt.placedHere |= !totals.isEmpty();
      attempt.waiting =
          AskBook.EMPTY.with(totals.stream().map(Ask::relaxed).collect(Collectors.toList()));
      fallBack(attempt, hasMessage ? OTHER_VERSION : "its interceptor is gone or passes asks on");
    }
    if (attempt == null) {
      next.allocate(id, request, response);
    } else if (application != null && attempt.placedHere) {
      allocateDirectly(attempt, application, request, response);
    } else {
      if (attempt.waiting.waiting() > 0) {
        Conversions.prepend(attempt.waiting.totals(Integer.MAX_VALUE), request);
      }
      next.allocate(id, request, response);
      attempt.waiting = AskBook.EMPTY;
    }
    if (hasMessage) {
      Carrier.addReply(response, Reply.PASS_ON.encode(), Collections.emptyList());
    }
  }

  private void allocateDirectly(
      Attempt attempt, RMApp application, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    List<Ask> asks = new ArrayList<>();
    List<ResourceRequest> guaranteed = new ArrayList<>();
    for (ResourceRequest ask : request.getAskList()) {
      if (Conversions.isOpportunistic(ask)) {
        asks.add(Conversions.toAsk(ask));
      } else {
        guaranteed.add(ask);
      }
    }
    AskBook book = attempt.waiting.with(asks);
    if (asks.isEmpty() && book.waiting() == 0) {
      next.allocate(attempt.id, request, response);
      return;
    }
    QueueRules rules;
    try {
      rules = rulesOf(application);
      validate(attempt.id, Conversions.toValidate(asks, book), rules);
    } catch (RuntimeException | LinkageError e) {
      fallBackAfterFault(attempt, e);
      allocateWithoutInterceptor(attempt.id, attempt, application, false, request, response);
      return;
    }
    request.setAskList(guaranteed);
    next.allocate(attempt.id, request, response);

    // The answer now holds things that are told only once, so nothing below may throw.
    attempt.waiting = book;
    Outcome outcome = new Outcome();
    try {
      if (book.waiting() > 0) {
        direct.place(attempt, rules, outcome);
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      fallBackAfterFault(attempt, e);
    }
    attempt.waiting = book.less(outcome.grants);
    if (!outcome.containers.isEmpty()) {
      ApplicationMasterServiceUtils.addToAllocatedContainers(response, outcome.containers);
    }
    Carrier.addTokens(response, outcome.nmTokens);
  }

  private void validate(ApplicationAttemptId id, List<Ask> asks, QueueRules rules)
      throws InvalidResourceRequestException {
    try {
      for (Ask ask : asks) {
        rules.validate(ask);
      }
    } catch (InvalidResourceRequestException e) {
      throw invalid(id, e);
    }
  }

  /** Records the call's containers and prepares the next call. Never throws. */
  private Reply answer(
      Attempt attempt, Supplier<QueueRules> queue, Envelope envelope, Call call, Outcome outcome) {
    Briefing briefing = null;
    try {
      TokenVerifier verifier = new TokenVerifier(context, attempt, clock.wallMillis());
      if (verifier.isSigned(envelope)) {
        QueueRules rules = queue.get();
        recorder.record(call.proposals, attempt, verifier, rules, outcome);
        briefing =
            briefer.brief(
                attempt,
                rules,
                call.waiting,
                call.places,
                outcome.nodes,
                enoughRoom(attempt, call, outcome));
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

  /** An attempt that gets all it wants at the first try is served as well by a smaller sample. */
  private static double enoughRoom(Attempt attempt, Call call, Outcome outcome) {
    long wanted = call.waiting.stream().mapToLong(ask -> ask.count).sum();
    attempt.recentDemand = Math.max((double) wanted, attempt.recentDemand * DEMAND_KEPT_PER_CALL);
    return outcome.refused > 0 || outcome.grants.size() < wanted
        ? Double.POSITIVE_INFINITY
        : ROOM_PER_DEMAND * attempt.recentDemand;
  }

  private QueueRules rulesOf(RMApp application) {
    return new QueueRules(
        context, scheduler, application, devices, labelsEnabled, enforcedPartitions);
  }

  private void fallBackAfterFault(Attempt attempt, Throwable fault) {
    reporter.fault("Heddle's processor failed", fault);
    attempt.placedHere = false;
    fallBack(attempt, "the processor failed, perhaps on a Hadoop whose internals differ");
  }

  private void fallBack(Attempt attempt, String reason) {
    attempt.intercepted = false;
    metrics.fallbacks.incr();
    String server = attempt.placedHere ? "The processor" : "Hadoop's allocator";
    reporter.warn(
        server + " serves an attempt's opportunistic asks, because " + reason, attempt.id);
  }

  private InvalidResourceRequestException invalid(
      ApplicationAttemptId id, InvalidResourceRequestException cause) {
    metrics.invalidAsks.incr();
    reporter.warn("Invalid opportunistic ask", id.getApplicationId() + ": " + cause.getMessage());
    return cause;
  }

  private YarnException refuse(ApplicationAttemptId id, MalformedException cause) {
    metrics.badMessages.incr();
    reporter.warn("Refused a malformed message", id + ": " + cause.getMessage());
    return new YarnException(
        "Heddle's processor refused a malformed message: " + cause.getMessage());
  }
}

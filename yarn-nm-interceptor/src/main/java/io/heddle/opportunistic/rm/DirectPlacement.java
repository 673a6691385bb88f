package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Minter;
import io.heddle.opportunistic.hadoop.Signer;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.placement.AskBook;
import io.heddle.opportunistic.placement.ClusterView;
import io.heddle.opportunistic.placement.Placement;
import io.heddle.opportunistic.placement.Placer;
import io.heddle.opportunistic.wire.Briefing;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Proposal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * Plays the interceptor's part for an AM that has none, with the same placer and through the same
 * recorder. Its sample is taken in the very call. Thread-safe.
 */
final class DirectPlacement {
  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final Briefer briefer;
  private final Recorder recorder;
  private final Clock clock;
  private final int maxPerCall;

  DirectPlacement(
      RMContext context,
      CapacityScheduler scheduler,
      Briefer briefer,
      Recorder recorder,
      Clock clock,
      int maxPerCall) {
    this.context = context;
    this.scheduler = scheduler;
    this.briefer = briefer;
    this.recorder = recorder;
    this.clock = clock;
    this.maxPerCall = maxPerCall;
  }

  /** Places and records what it can of the attempt's waiting asks. */
  void place(Attempt attempt, QueueRules rules, Outcome outcome) throws IOException {
    AskBook book = attempt.waiting;
    Random random = ThreadLocalRandom.current();
    Briefing briefing =
        briefer.brief(
            attempt,
            rules,
            book.totals(Call.MAX_WAITING),
            book.wantedPlaces(Call.MAX_PLACES, random),
            Collections.emptyMap(),
            Double.POSITIVE_INFINITY);
    ClusterView view = new ClusterView(clock::monotonicMillis, random);
    view.learn(briefing.sample, Collections.emptyList(), Collections.emptyList());
    List<Placement> placed =
        new ArrayList<>(
            view.place(
                new Placer(
                    book,
                    briefing.rules,
                    blacklisted(attempt, briefing.sample.nodes),
                    Collections.emptySet(),
                    Math.min(maxPerCall, briefing.allowance))));
    placed.removeIf(placement -> placement.intent == Intent.STAND_IN);
    Signer signer = new Signer(context.getContainerTokenSecretManager().getCurrentKey());
    List<Proposal> proposals =
        new Minter(attempt.id, attempt.user, clock)
            .mint(placed, briefing, signer, ResourceManager.getClusterTimeStamp());
    TokenVerifier verifier = new TokenVerifier(context, attempt, clock.wallMillis());
    recorder.record(proposals, attempt, verifier, rules, outcome);
  }

  private Set<String> blacklisted(Attempt attempt, List<NodeLoad> nodes) {
    SchedulerApplicationAttempt application = scheduler.getApplicationAttempt(attempt.id);
    Set<String> places = new HashSet<>();
    if (application != null) {
      nodes.stream()
          .flatMap(node -> Stream.of(node.site.name, node.site.rack))
          .filter(application::isPlaceBlacklisted)
          .forEach(places::add);
    }
    return places;
  }
}

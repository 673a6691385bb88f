package io.heddle.rm.feature.usage;

import io.heddle.common.hadoop.UseCarrier;
import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.NodeUse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;

/**
 * Hands NodeManagers' reports to the accounts, on the ResourceManager's dispatcher. A report lists
 * every unfinished application that has ever run on its node, mostly with nothing new. So each
 * node's readings are kept in the order of its last report, and such an entry costs no look-up.
 */
final class NodeReports {
  private static final long FORGET_MILLIS = 60_000;

  private static final class Latest {
    List<NodeReading> readings = Collections.emptyList();
    volatile long at;
  }

  private final Map<NodeId, Latest> byNode = new ConcurrentHashMap<>();
  private final Map<ApplicationId, Account> accounts;
  private final Consumer<ContainerId> unknown;

  /** {@code unknown} hears of a container that its account does not know, and may add it. */
  NodeReports(Map<ApplicationId, Account> accounts, Consumer<ContainerId> unknown) {
    this.accounts = accounts;
    this.unknown = unknown;
  }

  void take(NodeId node, NodeUse report, long now) {
    Latest latest = byNode.computeIfAbsent(node, none -> new Latest());
    latest.at = now;
    List<NodeReading> before = latest.readings;
    List<NodeReading> readings = new ArrayList<>(report.applications.size());
    int next = 0;
    for (ApplicationUse use : report.applications) {
      int at = next;
      while (at < before.size() && !before.get(at).isOf(use)) {
        at++;
      }
      NodeReading reading;
      if (at < before.size()) {
        reading = before.get(at);
        next = at + 1;
      } else {
        Account account = accounts.get(UseCarrier.idOf(use));
        if (account == null) {
          continue;
        }
        reading = account.readingOf(node, use);
      }
      readings.add(reading);
      if (!reading.confirm(report.since, use, now)) {
        pass(reading, report.since, use, now);
      }
    }
    if (!readings.equals(before)) {
      latest.readings = readings;
    }
  }

  private void pass(NodeReading reading, long nodeStartedAt, ApplicationUse use, long now) {
    Account account = reading.account;
    if (!reading.listsTheSame(use)) {
      for (ContainerUse container : use.containers) {
        if (!account.knows(container)) {
          unknown.accept(UseCarrier.idOf(use, container));
        }
      }
    }
    account.reported(reading, nodeStartedAt, use, now);
  }

  /** Lets go of the nodes that no longer report. */
  void forgetSilent(long now) {
    byNode.values().removeIf(latest -> now - latest.at > FORGET_MILLIS);
  }
}

package io.heddle.tools.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.autoscale.Hosts.Mark;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.scaling.Advice;
import io.heddle.tools.scaling.HostKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** A cluster that wants a number of working hosts, and finds any more that are not busy spare. */
final class FakeCluster implements Cluster {
  static final HostKind USUAL = new HostKind("", Map.of("memory-mb", 8192L), Map.of(), "");

  final Map<String, HostKind> present = new TreeMap<>();
  final Map<String, Mark> marks = new TreeMap<>();
  final Set<String> busy = new HashSet<>();
  final Set<String> gone = new HashSet<>();
  HostKind kind = USUAL;
  int wanted;
  long activeSince = 1;
  boolean down;
  Supplier<Set<String>> hdfs = Set::of;

  void join(String... hosts) {
    for (String host : hosts) {
      present.put(host, USUAL);
      gone.remove(host);
    }
  }

  @Override
  public Set<String> dataNodes(Set<String> spare) {
    return hdfs.get();
  }

  @Override
  public Optional<Hosts> look() {
    if (down) {
      throw new ClusterException("no answer");
    }
    Set<String> working = new TreeSet<>(present.keySet());
    working.removeAll(marks.keySet());
    long lacking = wanted - working.stream().filter(host -> kind.equals(present.get(host))).count();
    Advice advice = new Advice(new HashMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeSet<>());
    for (String host : present.keySet()) {
      if (working.contains(host)) {
        if (lacking < 0 && !busy.contains(host)) {
          advice.mark().put(host, Long.MAX_VALUE / 1000);
          lacking++;
        }
      } else if (lacking > 0) {
        advice.unmark().put(host, kind);
        lacking--;
      } else if (!busy.contains(host)) {
        advice.remove().add(host);
      }
    }
    advice.add().put(kind, Math.max(0, lacking));
    return Optional.of(
        new Hosts(
            activeSince,
            new TreeMap<>(present),
            working,
            new HashSet<>(busy),
            new HashSet<>(gone),
            new TreeMap<>(marks),
            advice));
  }

  @Override
  public JsonNode exchangeKinds(String loop, JsonNode kept) {
    return kept;
  }

  @Override
  public List<String> take(Step step, Collection<String> hosts) {
    List<String> done = new ArrayList<>(hosts);
    done.removeIf(host -> !take(step, host));
    return done;
  }

  private boolean take(Step step, String host) {
    if (step == Step.MARK) {
      return marks.putIfAbsent(host, Mark.AUTOSCALE) == null;
    } else if (step == Step.UNMARK) {
      return marks.remove(host, Mark.AUTOSCALE) || marks.remove(host, Mark.WITHDRAWN);
    } else if (marks.get(host) != Mark.AUTOSCALE || busy.contains(host)) {
      return false;
    }
    if (present.remove(host) != null) {
      gone.add(host);
    }
    return true;
  }
}

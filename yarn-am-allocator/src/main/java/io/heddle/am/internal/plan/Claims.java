package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** All the claims that one group must respect. */
@InterfaceAudience.Private
public final class Claims {
  public static final Claims NONE = new Claims(Collections.emptyList());

  public final List<Claim> all;

  private final Map<Host.Node, Resource> room = new HashMap<>();

  public Claims(List<Claim> all) {
    this.all = all;
    for (Claim claim : all) {
      claim.room.forEach((node, amount) -> room.merge(node, amount, Resources::add));
    }
  }

  /** Returns whether a claim may take anything from a host. */
  public boolean touch(String host) {
    return all.stream().anyMatch(claim -> claim.names(host));
  }

  Claims and(Claim next) {
    List<Claim> more = new ArrayList<>(all);
    more.add(next);
    return new Claims(more);
  }

  /** Returns what is used on a node, with what is claimed there on top. */
  @Nullable Resource onTopOf(@Nullable Resource used, Host.Node node) {
    Resource claimed = room.get(node);
    return claimed == null ? used : used == null ? claimed : Resources.add(used, claimed);
  }

  boolean contest(String host) {
    return !all.isEmpty() && all.stream().anyMatch(claim -> claim.contested.contains(host));
  }

  /** Does some work with the claimed places counted against the shared caps. */
  <T> T whileUnderCaps(Supplier<T> work) {
    all.forEach(claim -> claim.countUnderCaps(1));
    try {
      return work.get();
    } finally {
      all.forEach(claim -> claim.countUnderCaps(-1));
    }
  }
}

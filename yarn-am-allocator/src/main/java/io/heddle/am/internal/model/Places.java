package io.heddle.am.internal.model;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/** Hosts and racks that a framework names. Racks start with a slash. */
@InterfaceAudience.Private
public final class Places {
  public static final Places NONE = new Places(Collections.emptyList());

  private final Set<String> names = new LinkedHashSet<>();

  public Places(Collection<String> given) {
    for (String name : given) {
      names.add(name.startsWith("/") ? name : Host.keyOf(name));
    }
  }

  public boolean isEmpty() {
    return names.isEmpty();
  }

  public boolean hasRacks() {
    return names.stream().anyMatch(name -> name.startsWith("/"));
  }

  public boolean covers(String hostKey, String rack) {
    return names.contains(hostKey) || names.contains(rack);
  }

  public Set<String> names() {
    return Collections.unmodifiableSet(names);
  }
}

package io.heddle.am;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;

/** Hosts and racks that a framework names. Racks start with a slash. */
final class Places {
  static final Places NONE = new Places(Collections.emptyList(), "a host");

  private final Set<String> names = new LinkedHashSet<>();

  Places(Collection<String> given, String what) {
    for (String each : given) {
      String name = Checks.name(each, what);
      names.add(name.startsWith("/") ? name : Host.keyOf(name));
    }
  }

  boolean isEmpty() {
    return names.isEmpty();
  }

  boolean hasRacks() {
    return names.stream().anyMatch(name -> name.startsWith("/"));
  }

  boolean covers(String hostKey, String rack) {
    return names.contains(hostKey) || names.contains(rack);
  }

  Set<String> names() {
    return Collections.unmodifiableSet(names);
  }
}

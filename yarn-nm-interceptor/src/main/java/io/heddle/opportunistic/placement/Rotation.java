package io.heddle.opportunistic.placement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Members filed under names, each name handing out its members in turn. Callers that come one after
 * the other so get different members, at a cost that does not depend on how many there are. Not
 * thread-safe.
 */
@InterfaceAudience.Private
public final class Rotation<T> {
  private final Map<String, Set<T>> byName = new HashMap<>();
  private final Map<T, List<String>> namesOf = new HashMap<>();

  /** Files a member under exactly these names. */
  public void put(T member, List<String> names) {
    if (!names.equals(namesOf.get(member))) {
      remove(member);
      namesOf.put(member, names);
      names.forEach(
          name -> byName.computeIfAbsent(name, unused -> new LinkedHashSet<>()).add(member));
    }
  }

  /** Forgets a member. */
  public void remove(T member) {
    List<String> names = namesOf.remove(member);
    if (names != null) {
      for (String name : names) {
        byName.computeIfPresent(
            name,
            (unused, members) -> members.remove(member) && members.isEmpty() ? null : members);
      }
    }
  }

  /** A copy of all members. */
  public List<T> members() {
    return new ArrayList<>(namesOf.keySet());
  }

  /** The members of a name that have waited longest, which then go to the back. */
  public List<T> next(String name, int limit) {
    List<T> taken = new ArrayList<>();
    Set<T> members = byName.get(name);
    if (members != null) {
      Iterator<T> iterator = members.iterator();
      while (taken.size() < limit && iterator.hasNext()) {
        taken.add(iterator.next());
        iterator.remove();
      }
      members.addAll(taken);
    }
    return taken;
  }
}

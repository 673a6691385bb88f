package io.heddle.tools.autoscale;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * The names under which hosts are ordered: a pattern with the numbers from 1 to {@code most}.
 *
 * @param pattern such as {@code worker-%d}
 */
record HostNames(String pattern, int most) {
  /** What no program would take for an option, or for more than one word. */
  private static final Pattern PLAIN = Pattern.compile("\\p{Alnum}[\\w.:-]{0,254}");

  HostNames {
    if (!pattern.matches("[^%]*%(0[1-9])?d[^%]*") || !isPlain(pattern.formatted(1))) {
      throw new IllegalArgumentException(
          "is '" + pattern + "'; give a host's name with one %d or %03d, such as worker-%d");
    }
  }

  static boolean isPlain(String host) {
    return PLAIN.matcher(host).matches();
  }

  /** The names that a host answers to: its own, and that without its domain or part of it. */
  static List<String> spellings(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    List<String> spellings = new ArrayList<>(List.of(name));
    for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
      spellings.add(name.substring(0, dot));
    }
    return spellings;
  }

  /** In lower case. An address stays whole. */
  static String withoutDomain(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    return name.matches("[\\d.]+") ? name : StringUtils.substringBefore(name, ".");
  }

  /** Whether an expression matches the whole of a host's name, or of the part before a dot. */
  static boolean isNamed(String host, Pattern expression) {
    return expression.matcher(host).matches()
        || spellings(host).stream().anyMatch(expression.asMatchPredicate());
  }

  /** Returns the names that none of these hosts answers to, the lowest number first. */
  List<String> free(Collection<String> hosts) {
    Set<String> taken = new HashSet<>();
    hosts.forEach(host -> taken.addAll(spellings(host)));
    return IntStream.rangeClosed(1, most)
        .mapToObj(number -> String.format(Locale.ROOT, pattern, number))
        .filter(name -> !taken.contains(name.toLowerCase(Locale.ROOT)))
        .toList();
  }
}

package io.heddle.tools.check;

import io.heddle.rm.settings.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.hadoop.util.VersionInfo;

/**
 * A kind of key that names classes.
 *
 * @param role what the classes must extend
 * @param known the usual classes, Heddle's first
 * @param consequence of a class that is missing or of another kind
 */
record ClassKey(Class<?> role, List<Class<?>> known, String consequence) {
  private static final LevenshteinDistance TYPO = new LevenshteinDistance(3);

  /**
   * Checks one class name, without running any of its code.
   *
   * @return the name, or the one that was meant, so that one typo is not reported many times over
   */
  String check(Keys keys, String key, String name) {
    try {
      if (!role.isAssignableFrom(Class.forName(name, false, ClassKey.class.getClassLoader()))) {
        keys.error(
            key,
            name + " is no " + role.getSimpleName() + ".",
            consequence,
            "Write " + choices() + ".");
      }
      return name;
    } catch (ClassNotFoundException | LinkageError e) {
      return checkUnknown(keys, key, name);
    }
  }

  private String checkUnknown(Keys keys, String key, String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    Optional<String> meant =
        known.stream()
            .map(Class::getName)
            .filter(candidate -> TYPO.apply(lower, candidate.toLowerCase(Locale.ROOT)) >= 0)
            .findFirst();
    // A third party may well have a class of the same simple name, but not in these packages.
    boolean cannotBeForeign = lower.contains("heddle") || !name.matches("[\\w$]+(\\.[\\w$]+)++");
    if (meant.isEmpty() && (cannotBeForeign || lower.startsWith("org.apache.hadoop."))) {
      meant = withSimilarSimpleName(name);
    }
    if (meant.isPresent() || cannotBeForeign) {
      keys.error(
          key,
          "There is no class \"" + name + "\".",
          consequence,
          meant.map(right -> "Did you mean " + right + "?").orElse("Write " + choices() + "."));
    } else {
      keys.warn(
          key,
          name
              + " is neither Heddle's nor in Hadoop "
              + VersionInfo.getVersion()
              + ", and was not checked.",
          "If the class is missing: " + consequence,
          "Make sure that its jar is on the daemon's classpath.");
    }
    return meant.orElse(name);
  }

  private Optional<String> withSimilarSimpleName(String name) {
    return Spelling.closest(
            name.substring(name.lastIndexOf('.') + 1),
            known.stream().map(Class::getSimpleName).toList())
        .flatMap(simple -> known.stream().filter(c -> c.getSimpleName().equals(simple)).findFirst())
        .map(Class::getName);
  }

  private String choices() {
    return known.stream().limit(2).map(Class::getName).collect(Collectors.joining(" or "));
  }
}

package io.heddle.tools.bench.stories;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One line of a story, such as {@code ask j1 count=8 mb=4096}.
 *
 * @param subject empty if the verb takes none
 */
record Line(Verb verb, String subject, Map<String, String> options) {
  static final Set<String> NUMBERS =
      Set.of("mb", "vcores", "gpus", "rack", "priority", "am", "id", "count", "seconds", "life");

  Line {
    options = Collections.unmodifiableMap(new LinkedHashMap<>(options));
  }

  static Line of(Verb verb, String subject) {
    return new Line(verb, subject, Map.of());
  }

  static Line of(Verb verb) {
    return of(verb, "");
  }

  /** Throws {@link IllegalArgumentException}, which says what is allowed. */
  static Line parse(String text) {
    List<String> words = List.of(text.strip().split("\\s+"));
    Verb verb =
        Arrays.stream(Verb.values())
            .filter(one -> one.word().equals(words.get(0)))
            .findFirst()
            .orElseThrow(
                () ->
                    refusal(
                        text,
                        "must start with one of "
                            + Arrays.stream(Verb.values()).map(Verb::word).toList()));
    boolean named = verb.subject != Verb.Subject.NONE;
    if (named && (words.size() < 2 || words.get(1).contains("="))) {
      throw refusal(text, "needs a name as its second word");
    }
    Line line = of(verb, named ? words.get(1) : "");
    for (String word : words.subList(named ? 2 : 1, words.size())) {
      String[] pair = word.split("=", 2);
      if (pair.length < 2 || !verb.allows(pair[0])) {
        throw refusal(text, "has '" + word + "'; allowed is key=value for " + verb.options);
      }
      if (NUMBERS.contains(pair[0]) && !pair[1].matches("\\d{1,9}")) {
        throw refusal(text, "needs a whole number for " + pair[0]);
      }
      line = line.with(pair[0], pair[1]);
    }
    return line;
  }

  static IllegalArgumentException refusal(Object line, String problem) {
    return new IllegalArgumentException("The line '" + line.toString().strip() + "' " + problem);
  }

  Line with(String option, Object value) {
    Map<String, String> changed = new LinkedHashMap<>(options);
    changed.put(option, value.toString());
    return new Line(verb, subject, changed);
  }

  Line without(String option) {
    Map<String, String> changed = new LinkedHashMap<>(options);
    changed.remove(option);
    return new Line(verb, subject, changed);
  }

  boolean has(String option) {
    return options.containsKey(option);
  }

  String text(String option, String otherwise) {
    return options.getOrDefault(option, otherwise);
  }

  int number(String option, int otherwise) {
    String value = options.get(option);
    return value == null ? otherwise : Integer.parseInt(value);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(verb.word());
    if (!subject.isEmpty()) {
      text.append(' ').append(subject);
    }
    options.forEach((option, value) -> text.append(' ').append(option).append('=').append(value));
    return text.toString();
  }
}

package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A cluster's configuration and what then happens to it. It prints as the text that it parses. */
record Story(List<Line> lines) {
  Story {
    lines = List.copyOf(lines);
  }

  /** Skips empty lines, and those that start with {@code #}. */
  static Story parse(String text) {
    List<Line> lines =
        text.lines()
            .filter(line -> !line.isBlank() && !line.strip().startsWith("#"))
            .map(Line::parse)
            .toList();
    return coherent(
        lines,
        stray -> {
          throw Line.refusal(stray, "names what no earlier line brings in, or brings it in twice");
        });
  }

  /** The story of those lines that name only what earlier ones have brought in. */
  static Story coherent(List<Line> lines, Consumer<Line> strays) {
    Set<String> known = new HashSet<>();
    List<Line> kept = new ArrayList<>();
    for (Line line : lines) {
      String name = line.verb().subject + line.subject();
      boolean fits =
          (!line.has("label") || known.contains(Verb.Subject.LABEL + line.text("label", "")))
              && (!line.has("near") || known.contains(Verb.Subject.NODE + line.text("near", "")))
              && (line.verb().introduces()
                  ? known.add(name)
                  : line.subject().isEmpty() || known.contains(name));
      if (fits) {
        kept.add(line);
      } else {
        strays.accept(line);
      }
    }
    return new Story(kept);
  }

  List<Line> all(Verb verb) {
    return lines.stream().filter(line -> line.verb() == verb).toList();
  }

  List<Line> events() {
    return lines.stream().filter(line -> !line.verb().isSetup()).toList();
  }

  @Override
  public String toString() {
    return lines.stream().map(line -> line + "\n").collect(Collectors.joining());
  }
}

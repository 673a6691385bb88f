package io.heddle.tools.why;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.remote.RmOptions;
import io.heddle.tools.report.Terminal;
import io.heddle.tools.report.Words;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code heddle why}. */
@Command(
    name = "why",
    description = "Asks a ResourceManager why an application waits, or why it waited.")
public final class WhyCommand implements Callable<Integer> {
  private static final Pattern ID =
      Pattern.compile(
          "(?:application|appattempt|job|container(?:_e\\d+)?)_(\\d{1,18}_\\d{1,9})(?:_\\d+){0,2}");

  private static final String ADVICE = "  Advice:  ";

  /** Advice may need two keys for each queue on a path, and is wrong without any of them. */
  private static final int LONGEST_ADVICE = 20_000;

  @Spec CommandSpec command = CommandSpec.create();

  @Parameters(
      paramLabel = "APPLICATION_ID",
      description = "The application's id, or that of its job, attempt or container.")
  String id = "";

  @Mixin RmOptions rm = new RmOptions();

  @Override
  public Integer call() {
    Matcher parts = ID.matcher(id.strip());
    if (!parts.matches()) {
      throw new ParameterException(
          command.commandLine(),
          "'" + Terminal.line(id) + "' is not of the form application_1700000000000_0001");
    }
    JsonNode app = rm.client().get("heddle/waiting/application_" + parts.group(1));
    PrintWriter out = command.commandLine().getOut();
    describe(app)
        .forEach(
            line ->
                out.println(
                    Terminal.line(
                        line, line.startsWith(ADVICE) ? LONGEST_ADVICE : Terminal.LONGEST_LINE)));
    return 0;
  }

  private static List<String> describe(JsonNode app) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s (%s) of %s in %s"
            .formatted(text(app, "id"), text(app, "name"), text(app, "user"), text(app, "queue")));
    String state = text(app, "state").toLowerCase(Locale.ROOT);
    long containers = app.path("containers").asLong();
    boolean ended = List.of("finished", "failed", "killed").contains(state);
    lines.add(
        "State: "
            + state
            + "."
            + (ended
                ? ""
                : app.path("asks").isEmpty()
                    ? " The scheduler has no ask of it waiting."
                    : containers == 0
                        ? " It is not admitted."
                        : " It waits for " + Words.count(containers, "container") + "."));
    double age = app.path("takenMillisAgo").asDouble();
    if (age >= 1000) {
      lines.add("That was " + Words.duration(age) + " ago. A newer answer must wait its turn.");
    }
    if (List.of("failed", "killed").contains(state) && !text(app, "diagnostics").isBlank()) {
      lines.add("Diagnostics: " + text(app, "diagnostics"));
    }
    for (JsonNode ask : app.path("asks")) {
      lines.add("");
      lines.add(summary(ask));
      lines.add("  Cause:   " + text(ask, "title") + ": " + text(ask, "explanation"));
      if (ask.hasNonNull("node")) {
        lines.add("  Node:    " + text(ask, "node"));
      }
      if (ask.hasNonNull("setting")) {
        lines.add("  Setting: " + text(ask, "setting"));
      }
      if (ask.has("advice")) {
        lines.add(ADVICE + text(ask.path("advice"), "text"));
      }
      lines.addAll(holders(ask.path("holders")));
    }
    long more = app.path("moreAsks").asLong();
    if (more > 0) {
      lines.addAll(List.of("", "Not shown: " + Words.count(more, "less urgent ask") + "."));
    }
    if (ended) {
      lines.add("");
      lines.addAll(EndedApplication.describe(app.path("usage")));
    }
    return lines;
  }

  private static List<String> holders(JsonNode holders) {
    List<String> lines = new ArrayList<>();
    if (holders.path("users").size() > 1) {
      holders
          .path("users")
          .forEach(
              user ->
                  lines.add(
                      "user %s: %s in %s"
                          .formatted(
                              text(user, "user"),
                              amounts(user.path("holds")),
                              Words.count(user.path("applications").asLong(), "application"))));
    }
    for (JsonNode app : holders.path("applications")) {
      lines.add(
          "%s (%s) of %s in %s: %s%s"
              .formatted(
                  text(app, "id"),
                  text(app, "name"),
                  text(app, "user"),
                  text(app, "queue"),
                  amounts(app.path("holds")),
                  app.path("masterAlone").asBoolean() ? ", only its ApplicationMaster" : ""));
    }
    if (holders.path("more").asLong() > 0) {
      lines.add(Words.count(holders.path("more").asLong(), "smaller application"));
    }
    if (holders.path("hidden").asLong() > 0) {
      lines.add(
          Words.count(holders.path("hidden").asLong(), "application")
              + " that the ACLs hide from you");
    }
    return IntStream.range(0, lines.size())
        .mapToObj(at -> (at == 0 ? "  Held by: " : "           ") + lines.get(at))
        .toList();
  }

  private static String amounts(JsonNode byType) {
    List<String> size = new ArrayList<>();
    byType
        .fields()
        .forEachRemaining(
            amount -> {
              if (amount.getValue().asLong() > 0) {
                size.add(Words.amount(amount.getKey(), amount.getValue().asLong()));
              }
            });
    return String.join(", ", size);
  }

  private static String summary(JsonNode ask) {
    if (ask.path("count").asLong() == 0) {
      return "Admission to its queue, waiting for "
          + Words.duration(ask.path("ageMillis").asDouble());
    }
    String partition = text(ask, "partition");
    return "%s of %s, waiting for %s (priority %s, policy %s%s)"
        .formatted(
            ask.path("master").asBoolean()
                ? "An ApplicationMaster"
                : Words.count(ask.path("count").asLong(), "container"),
            amounts(ask.path("size")),
            Words.duration(ask.path("ageMillis").asDouble()),
            text(ask, "priority"),
            text(ask, "policy"),
            partition.isEmpty() ? "" : ", partition " + partition);
  }

  private static String text(JsonNode json, String field) {
    return json.path(field).asText();
  }
}

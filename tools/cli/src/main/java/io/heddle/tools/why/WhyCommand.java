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
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code heddle why}. */
@Command(name = "why", description = "Asks a ResourceManager why an application waits.")
public final class WhyCommand implements Callable<Integer> {
  private static final Pattern ID =
      Pattern.compile(
          "(?:application|appattempt|job|container(?:_e\\d+)?)_(\\d{1,18}_\\d{1,9})(?:_\\d+){0,2}");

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
    describe(app).forEach(line -> out.println(Terminal.line(line)));
    return 0;
  }

  private static List<String> describe(JsonNode app) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s (%s) of %s in %s"
            .formatted(text(app, "id"), text(app, "name"), text(app, "user"), text(app, "queue")));
    String state = text(app, "state").toLowerCase(Locale.ROOT);
    long containers = app.path("containers").asLong();
    lines.add(
        "State: "
            + state
            + ". "
            + (containers == 0
                ? "The scheduler has no ask of it waiting."
                : "It waits for " + Words.count(containers, "container") + "."));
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
    }
    long more = app.path("moreAsks").asLong();
    if (more > 0) {
      lines.addAll(List.of("", "Not shown: " + Words.count(more, "less urgent ask") + "."));
    }
    return lines;
  }

  private static String summary(JsonNode ask) {
    List<String> size = new ArrayList<>();
    ask.path("size")
        .fields()
        .forEachRemaining(
            amount -> {
              if (amount.getValue().asLong() > 0) {
                size.add(Words.amount(amount.getKey(), amount.getValue().asLong()));
              }
            });
    String partition = text(ask, "partition");
    return "%s of %s, waiting for %s (priority %s, policy %s%s)"
        .formatted(
            ask.path("master").asBoolean()
                ? "An ApplicationMaster"
                : Words.count(ask.path("count").asLong(), "container"),
            String.join(", ", size),
            Words.duration(ask.path("ageMillis").asDouble()),
            text(ask, "priority"),
            text(ask, "policy"),
            partition.isEmpty() ? "" : ", partition " + partition);
  }

  private static String text(JsonNode json, String field) {
    return json.path(field).asText();
  }
}

package io.heddle.tools.check;

import static io.heddle.tools.check.Mistakes.CS;
import static io.heddle.tools.check.Mistakes.FAIR;
import static io.heddle.tools.check.Mistakes.LAST;
import static io.heddle.tools.check.Mistakes.MULTI_NODE;
import static io.heddle.tools.check.Mistakes.OURS;
import static io.heddle.tools.check.Mistakes.PACK;
import static io.heddle.tools.check.Mistakes.PIPELINE;
import static io.heddle.tools.check.Mistakes.POLICY;
import static io.heddle.tools.check.Mistakes.PROXY;
import static io.heddle.tools.check.Mistakes.QUEUE_LENGTH;
import static io.heddle.tools.check.Mistakes.SCHEDULER;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import io.heddle.tools.check.Mistakes.Case;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("every-version")
class CheckCommandTest {
  private static final String CASES = "io.heddle.tools.check.Mistakes#";

  @TempDir Path folder;

  @Test
  void theProjectsOwnConfigurationHasEverythingOnAndNoHazard() {
    CommandRun run = CommandRun.of("check", Mistake.CONF);

    assertThat(run.exitCode()).as(run.out()).isZero();
    assertThat(states(run)).containsExactly("on", "on", "on", "on", "on");
    assertThat(run.out())
        .contains("spread (SpreadPolicy), pack (PackPolicy)")
        .endsWith("0 errors, 0 warnings.\n");
  }

  @Test
  void everyDefaultOfHadoopPassesWithEverythingOff() throws IOException {
    try (InputStream defaults = getClass().getResourceAsStream("/yarn-default.xml")) {
      Files.copy(defaults, folder.resolve("yarn-site.xml"));
    }
    Files.writeString(
        folder.resolve("capacity-scheduler.xml"),
        "<configuration><property name='"
            + CS
            + "root.queues' value='default,heddle'/>"
            + "<property name='"
            + CS
            + "root.heddle.capacity' value='50'/></configuration>");

    CommandRun run = CommandRun.of("check", folder);

    assertThat(run.exitCode()).as(run.out()).isZero();
    assertThat(states(run)).containsExactly("off", "off", "off", "off", "off");
    assertThat(run.out()).endsWith("0 errors, 0 warnings.\n");
  }

  @Test
  void theFairSchedulerNeedsNoCapacityFile() throws IOException {
    Files.writeString(
        folder.resolve("yarn-site.xml"),
        "<configuration><property name='" + SCHEDULER + "' value='" + FAIR + "'/></configuration>");

    assertThat(CommandRun.of("check", folder).out()).endsWith("0 errors, 0 warnings.\n");
  }

  @Test
  void quickHeartbeatsNeedALargerMultiplierUnderTheStockSchedulerOnly() throws IOException {
    String interval = "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms";
    String multiplier = "yarn.scheduler.skip.node.multiplier";
    Mistake stock = Mistakes.stock("").site(interval, "250");

    assertThat(findings(stock.check(folder), "warning", multiplier))
        .hasSize(HadoopRelease.isBefore34() ? 0 : 1)
        .allMatch(finding -> finding.contains("500 ms") && finding.contains("Set it to 8."));
    assertThat(stock.check(folder).out()).doesNotContain("capacity-scheduler.xml: warning");
    assertThat(stock.site(multiplier, "8").check(folder).out()).doesNotContain(multiplier);
    assertThat(new Mistake("").site(interval, "250").check(folder).out())
        .doesNotContain(multiplier);
  }

  @Test
  void aStageOfTheRollOutPasses() throws IOException {
    CommandRun run = new Mistake("").site(PROXY, "").site(PIPELINE, "").check(folder);

    assertThat(states(run)).containsExactly("on", "on", "off", "on", "on");
    assertThat(run.out()).endsWith("0 errors, 0 warnings.\n");
  }

  @Test
  void acceptsWhatHadoopAccepts() throws IOException {
    Files.writeString(
        folder.resolve("resource-types.xml"),
        "<configuration><property name='yarn.resource-types' value='yarn.io/gpu'/></configuration>");
    CommandRun run =
        new Mistake("")
            .site(PIPELINE, "\n  " + OURS + ",\n  " + LAST + "\n")
            .site(PROXY, " TRUE ")
            .site("length", "0x10")
            .site(QUEUE_LENGTH, "${length}")
            .site(Mistakes.ADDRESS, "${env.YARN_AM_SCHEDULER:-rm:8030}")
            .site("yarn.nodemanager.admin-env", "A=1,MY_YARN_AM_SCHEDULER=2")
            .site(Mistakes.PROXIED, "all")
            .capacity(MULTI_NODE, "false")
            .capacity(POLICY + ".pack.class", " " + PACK + " ")
            .capacity(POLICY + ".pack.weights", "yarn.io/gpu=4")
            .capacity(
                CS + "resource-calculator",
                "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator")
            .capacity(
                CS + "root.auto-queue-creation-v2.leaf-template.multi-node-sorting.policy", "pack")
            .check(folder);

    assertThat(run.out()).endsWith("0 errors, 1 warning.\n");
  }

  @ParameterizedTest
  @MethodSource({
    CASES + "schedulerErrors",
    CASES + "ruleErrors",
    CASES + "lendingErrors",
    CASES + "interceptorErrors",
    CASES + "highAvailabilityErrors"
  })
  void oneMistakeGivesOneError(Case mistake) throws IOException {
    CommandRun run = mistake.mistake().check(folder);

    assertThat(run.exitCode()).as(run.out() + run.err()).isEqualTo(1);
    assertThat(run.out()).contains("\n1 error, ");
    assertThat(findings(run, "error", mistake.key()))
        .singleElement()
        .asString()
        .contains(mistake.words());
  }

  @ParameterizedTest
  @MethodSource({CASES + "warnings", CASES + "lendingWarnings"})
  void aDoubtGivesAWarningAndPasses(Case doubt) throws IOException {
    CommandRun run = doubt.mistake().check(folder);

    assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
    assertThat(findings(run, "warning", doubt.key()))
        .as(run.out())
        .anyMatch(text -> text.contains(doubt.words()));
  }

  @Test
  void someKeysAreRightOnlyFromHadoop34() throws IOException {
    CommandRun run =
        new Mistake("")
            .site(QUEUE_LENGTH, "")
            .site("yarn.nodemanager.opportunistic-containers-queue-policy", "BY_RESOURCES")
            .capacity(CS + "root.packed.leaf-queue-template.multi-node-sorting.policy", "pack")
            .check(folder);

    int errors = VersionInfo.getVersion().startsWith("3.3.") ? 2 : 0;
    assertThat(run.out()).endsWith(errors + " errors, 0 warnings.\n");
  }

  @Test
  void reportsEveryMistakeAtOnce() throws IOException {
    CommandRun run =
        new Mistake("")
            .site(QUEUE_LENGTH, "0")
            .site("heddle.scheduler.locality-wait", "soon")
            .capacity(POLICY + ".pack.threshold", "2")
            .check(folder);

    assertThat(run.out()).endsWith("3 errors, 0 warnings.\n");
  }

  @Test
  void aValueCannotForgeALine() throws IOException {
    CommandRun run =
        new Mistake("").site(QUEUE_LENGTH, "1\n0 errors, 0 warnings.\n1").check(folder);

    assertThat(run.out().lines()).doesNotContain("0 errors, 0 warnings.");
  }

  /** Returns the findings of a key that name a file, the problem, the consequence and the fix. */
  private static List<String> findings(CommandRun run, String severity, String key) {
    String form =
        "[a-z-]+\\.xml(:\\d+)?: %s: %s\n  Problem: +\\S.+\n  Consequence: \\S.+\n  Fix: +\\S.+"
            .formatted(severity, Pattern.quote(key));
    return Arrays.stream(run.out().split("\n\n")).filter(text -> text.matches(form)).toList();
  }

  static List<String> states(CommandRun run) {
    return Pattern.compile("(?m)^yarn-\\S+ .*?  (on|off)\\b")
        .matcher(run.out())
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}

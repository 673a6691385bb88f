package io.heddle.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Scheme;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The advice for common settings, and how it is told. */
@Tag("every-version")
class AdviseCommandTest extends AdviceFixture {
  static Stream<Arguments> limits() {
    String two = "root.queues=etl,idle root.etl.capacity=25 root.idle.capacity=75 ";
    String nested =
        "root.queues=org,idle root.org.queues=etl,web root.org.capacity=%1$s root.idle.capacity=%1$s"
            + " root.org.etl.capacity=%2$s root.org.web.capacity=%2$s ";
    String absolute = nested.formatted("[memory=16384,vcores=16]", "[memory=8192,vcores=8]");
    return Stream.of(
        Arguments.of("a user's limit", two, "root.etl.user-limit-factor=4"),
        Arguments.of(
            "a maximum",
            two + "root.etl.maximum-capacity=25 root.etl.user-limit-factor=9",
            "root.etl.maximum-capacity=100"),
        Arguments.of(
            "two limits that hide each other",
            two + "root.etl.maximum-capacity=25",
            "root.etl.maximum-capacity=100 root.etl.user-limit-factor=4"),
        Arguments.of(
            "a parent's maximum",
            nested.formatted(50, 50) + "root.org.maximum-capacity=50",
            "root.org.maximum-capacity=100 root.org.etl.user-limit-factor=4"),
        Arguments.of(
            "mappings by group, which the history has been through",
            two + "queue-mappings=u:%user:idle,g:staff:etl queue-mappings-override.enable=true",
            "root.etl.user-limit-factor=4"),
        Arguments.of("weights", nested.formatted("3w", "1w"), "root.org.etl.user-limit-factor=4"),
        Arguments.of(
            "amounts",
            absolute
                + "root.org.maximum-capacity=[memory=16384,vcores=16]"
                + " root.org.etl.maximum-capacity=[memory=16384,vcores=16]",
            "root.org.maximum-capacity=[memory=32768,vcores=16] root.org.etl.user-limit-factor=4"
                + " root.org.etl.maximum-capacity=[memory=32768,vcores=16]"),
        Arguments.of(
            "a template",
            "root.queues=users root.users.capacity=100 queue-mappings=u:%user:users.%user"
                + " queue-mappings-override.enable=true root.users.auto-create-child-queue.enabled=true"
                + " root.users.leaf-queue-template.capacity=25"
                + " root.users.leaf-queue-template.maximum-capacity=50",
            "root.users.leaf-queue-template.user-limit-factor=4"
                + " root.users.leaf-queue-template.maximum-capacity=100"),
        Arguments.of(
            "a flexible template, with weights",
            "root.queues=org root.org.capacity=1w root.org.auto-queue-creation-v2.enabled=true"
                + " queue-mappings=u:%user:root.org.%user queue-mappings-override.enable=true"
                + " root.org.auto-queue-creation-v2.template.maximum-capacity=25",
            "root.org.auto-queue-creation-v2.leaf-template.maximum-capacity=100"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("limits")
  void liftsTheLimitsThatKeepAJobFromIdleRoom(String name, String keys, String expected)
      throws Exception {
    assumeFalse(name.contains("weights") && VersionInfo.getVersion().startsWith("3.3."));

    JsonNode advice = advice(keys, LARGE);

    assertThat(allSettingsOf(advice)).as(out).isEqualTo(parse(expected));
    assertThat(advice.get(advice.size() - 1).at("/after/meanSeconds").asDouble())
        .isBetween(2400.0, 2450.0);
    assertThat(out).contains("Needs no Heddle").doesNotContain("Needs Heddle");
  }

  @Test
  void admitsNoMoreMastersThanItTakes() throws Exception {
    // Hadoop's default of 0.1 admits four, and 0.2 seven.
    JsonNode advice = advice(ONE_QUEUE, SMALL.repeat(7));

    assertThat(allSettingsOf(advice)).isEqualTo(parse("root.etl.maximum-am-resource-percent=0.2"));
  }

  @Test
  void offersBothOrdersAndSaysWhoLoses() throws Exception {
    JsonNode advice =
        advice(ONE_QUEUE + ANY_MASTERS, LARGE + SMALL.repeat(20).replace("ada", "<b>ob"));

    assertThat(advice).hasSize(2);
    assertThat(settingsOf(advice.get(0))).isEqualTo(parse("root.etl.ordering-policy=fair"));
    assertThat(settingsOf(advice.get(1)))
        .containsOnly(
            entry(PREFIX + "root.heddle.order", "least-work"),
            entry(YarnConfiguration.RM_SCHEDULER, "io.heddle.rm.HeddleScheduler"));
    assertThat(advice.findValuesAsText("needsHeddle")).containsExactly("false", "true");
    assertThat(out).contains("Gains: user <b>ob", "Sooner: 20 jobs", "are alternatives");
    assertThat(Files.readString(folder.resolve("page.html")))
        .contains("Gains: user &lt;b&gt;ob", "ordering-policy = fair")
        .doesNotContain("<b>", "<script", "src=", "href=");
  }

  @Test
  void thePageShowsNoDirectionMarkAndNoSignedZero() throws Exception {
    advice(
        "root.queues=etl,web root.etl.capacity=75 root.web.capacity=25 " + ANY_MASTERS,
        "0,30000000,web,bob,1024,1,8\n" + LARGE + SMALL.repeat(20).replace("ada", "e\u202Eve"));

    assertThat(Files.readString(folder.resolve("page.html")))
        .contains("user e ve", "<td>0%</td>")
        .doesNotContain("\u202E", "-0%");
  }

  @Test
  void longJobsElsewhereHideNoGain() throws Exception {
    JsonNode advice =
        advice(
            "root.queues=etl,web root.etl.capacity=75 root.web.capacity=25 root.etl.user-limit-factor=2 "
                + ANY_MASTERS,
            "0,9000000,web,bob,1024,1,8\n" + LARGE + SMALL.repeat(20));

    assertThat(allSettingsOf(advice))
        .containsAllEntriesOf(parse("root.etl.ordering-policy=fair root.heddle.order=least-work"))
        .doesNotContainKey(PREFIX + "root.web.ordering-policy");
  }

  @Test
  void aClusterThatRunsHeddleNeedsOnlyTheRule() throws Exception {
    settings.putAll(Scheme.HEDDLE.settings());

    JsonNode advice = advice(ONE_QUEUE + ANY_MASTERS, LARGE + SMALL.repeat(20));

    assertThat(settingsOf(advice.get(1))).isEqualTo(parse("root.heddle.order=least-work"));
    assertThat(advice.get(1).get("needsRestart").asBoolean()).isFalse();
  }

  @Test
  void anOrderComesWithTheAdmissionThatItNeeds() throws Exception {
    JsonNode advice =
        advice(ONE_QUEUE + "maximum-am-resource-percent=0.01", LARGE + SMALL.repeat(4));

    assertThat(settingsOf(advice.get(0)))
        .isEqualTo(parse("root.etl.ordering-policy=fair root.etl.maximum-am-resource-percent=0.2"));
  }

  @Test
  void showsTheQueueThatPaysForAnothersGain() throws Exception {
    advice(
        "root.queues=etl,web root.etl.capacity=25 root.web.capacity=75 " + ANY_MASTERS,
        LARGE + "60,60,web,bob,1024,1,4");

    assertThat(out)
        .contains("Gains: queue root.etl", "Loses: queue root.web", "Later: 1 job, by at most 9")
        .contains("Beware: change 1 takes the mean job time of queue root.web from");
  }

  @Test
  void withholdsAChangeThatCostsOthersMoreThanItGives() throws Exception {
    JsonNode advice =
        advice(
            "root.queues=etl,web root.etl.capacity=25 root.web.capacity=75 " + ANY_MASTERS,
            LARGE + "60,60,web,bob,1024,1,1\n".repeat(20));

    assertThat(advice).isEmpty();
    assertThat(out)
        .contains("Nothing to change: no setting that was tried")
        .containsPattern("Tried: .*user-limit-factor")
        .contains("Not tried: ");
  }

  @Test
  void warnsOfWhatTheOtherCalculatorHides() throws Exception {
    JsonNode advice = advice(ONE_QUEUE + DOMINANT, "0,600,etl,ada,1024,4,32");

    assertThat(allSettingsOf(advice)).containsOnlyKeys(PREFIX + "resource-calculator");
    assertThat(out.replaceAll("\\s+", " "))
        .contains("only if your nodes' CPUs are idle", "Restart the");
  }

  @Test
  void letsAJobRunThatItsMaximumShutsOut() throws Exception {
    JsonNode advice =
        advice(
            "root.queues=etl,idle root.etl.capacity=5 root.etl.maximum-capacity=5 root.idle.capacity=95",
            "0,60,etl,ada,6144,1,1");

    assertThat(allSettingsOf(advice)).isEqualTo(parse("root.etl.maximum-capacity=100"));
    assertThat(out).contains("1 job cannot finish", "1 more finish").doesNotContain("Even so");
  }

  @Test
  void leavesOutLabelledNodesAndTheirQueues() throws Exception {
    String node =
        "{\"id\":\"%s:1\",\"nodeLabels\":[%s],\"totalResource\":{\"memory\":32768,\"vCores\":32}}";
    Files.writeString(
        nodes, "[" + node.formatted("a", "") + "," + node.formatted("b", "\"big\"") + "]");

    JsonNode advice =
        advice(
            """
            root.queues=etl,ml,idle root.etl.capacity=50 root.ml.capacity=10 root.idle.capacity=40
            root.accessible-node-labels.big.capacity=100 root.ml.accessible-node-labels=big
            root.ml.accessible-node-labels.big.capacity=100 root.ml.default-node-label-expression=big
            per-node-heartbeat.maximum-offswitch-assignments=100
            """,
            LARGE + LARGE.replace("etl", "ml"));

    assertThat(allSettingsOf(advice)).isEqualTo(parse("root.etl.user-limit-factor=2"));
    assertThat(out)
        .contains("1 left out as having a label", "the jobs of root.ml run on labelled nodes");
    assertThat(
            CommandRun.of(
                    "replay",
                    "--nodes",
                    nodes,
                    "--history",
                    folder.resolve("history.csv"),
                    "--conf",
                    folder.resolve("conf"),
                    "--schemes",
                    "stock,pack")
                .out())
        .as("a replay runs them all")
        .containsPattern("Jobs finished +2 +2");
  }

  @Test
  void saysSoWhenNothingWaits() throws Exception {
    assertThat(advice(ONE_QUEUE, SMALL)).isEmpty();
    assertThat(out).contains("no setting makes jobs wait").doesNotContain("Replay 2");
  }

  @Test
  void refusesWhatItCannotAdviseOn() throws IOException {
    assertThat(run(ONE_QUEUE, SMALL, "--minutes", 0).err())
        .contains("--minutes is 0; allowed: 1 to");
    assertThat(run(ONE_QUEUE, SMALL.replace("etl", "typo")).err())
        .contains("line 2: the job is refused in the queue \"typo\"");
    settings.putAll(Scheme.FAIR.settings());
    assertThat(run(ONE_QUEUE, SMALL).err()).contains("advice is for the Capacity Scheduler");
  }
}

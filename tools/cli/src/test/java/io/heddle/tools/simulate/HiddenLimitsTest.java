package io.heddle.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Scheme;
import java.nio.file.Files;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Advice where a rare setting, or a sibling queue, hides what makes jobs wait. */
@Tag("every-version")
class HiddenLimitsTest extends AdviceFixture {
  private static final String TUNED = "per-node-heartbeat.maximum-offswitch-assignments=100 ";
  private static final String TWO_QUEUES =
      "root.queues=etl,web root.etl.capacity=25 root.web.capacity=75 " + TUNED;

  private static void assumeHadoop34() {
    assumeFalse(VersionInfo.getVersion().startsWith("3.3."));
  }

  @Test
  void hadoopsNodePolicyPlacesOnTheVirtualClock() throws Exception {
    settings.putAll(Scheme.MULTI.settings());

    JsonNode advice = advice(ONE_QUEUE + ANY_MASTERS, LARGE + SMALL.repeat(20));

    assertThat(allSettingsOf(advice)).containsAllEntriesOf(parse("root.heddle.order=least-work"));
  }

  @Test
  void aMaximumRisesOnlyInTheTypesThatBind() throws Exception {
    Files.writeString(nodes, "memory_mb,vcores,gpu,count\n8192,8,1,4");
    settings.put(YarnConfiguration.RESOURCE_TYPES, "yarn.io/gpu");

    CommandRun run =
        run(
            TUNED
                + DOMINANT
                + " root.queues=etl,ml root.etl.user-limit-factor=10"
                + " root.etl.capacity=[memory=8192,vcores=8,yarn.io/gpu=0]"
                + " root.etl.maximum-capacity=[memory=8192,vcores=16,yarn.io/gpu=0]"
                + " root.ml.capacity=[memory=8192,vcores=8,yarn.io/gpu=4]",
            "0,600,etl,ada,4096,1,32");

    assertThat(run.out()).contains("maximum-capacity = [memory=32768,vcores=16,yarn.io/gpu=0]");
  }

  @Test
  void aMaximumInPercentagesKeepsItsForm() throws Exception {
    assumeHadoop34();

    JsonNode advice =
        advice(
            TUNED
                + DOMINANT
                + " legacy-queue-mode.enabled=false root.queues=etl,web root.etl.user-limit-factor=9"
                + " root.etl.capacity=[memory=25%,vcores=25%] root.web.capacity=[memory=1w,vcores=1w]"
                + " root.etl.maximum-capacity=[memory=25%,vcores=25%]",
            LARGE);

    assertThat(allSettingsOf(advice))
        .isEqualTo(parse("root.etl.maximum-capacity=[memory=100%,vcores=100%]"));
  }

  @Test
  void aQueueWithNoGuaranteeHidesNoFactorOfItsTemplate() throws Exception {
    JsonNode advice =
        advice(
            TUNED
                + "root.queues=users,web root.users.capacity=25 root.web.capacity=75"
                + " queue-mappings=u:%user:users.%user queue-mappings-override.enable=true"
                + " root.users.auto-create-child-queue.enabled=true"
                + " root.users.leaf-queue-template.capacity=100",
            LARGE + "90000,60,etl,bob,1024,1,1");

    assertThat(allSettingsOf(advice))
        .isEqualTo(parse("root.users.leaf-queue-template.user-limit-factor=4"));
  }

  @Test
  void aQueueWithItsOwnKeyHidesNoFactorOfItsTemplate() throws Exception {
    assumeHadoop34();
    String flexible = "root.users.auto-queue-creation-v2.";

    JsonNode advice =
        advice(
            TUNED
                + "root.queues=users,web root.users.capacity=1w root.web.capacity=3w"
                + " queue-mappings=u:%user:root.users.%user queue-mappings-override.enable=true "
                + (flexible + "enabled=true " + flexible + "template.user-limit-factor=1")
                + " root.users.bob.user-limit-factor=1",
            "0,60,etl,bob,1024,1,1\n" + LARGE);

    assertThat(allSettingsOf(advice))
        .isEqualTo(parse(flexible + "leaf-template.user-limit-factor=8"));
  }

  @Test
  void namesAWaitingQueueThatHasNoCapacity() throws Exception {
    advice(TUNED + "root.queues=etl,web root.etl.capacity=0 root.web.capacity=100", LARGE);

    assertThat(out).containsPattern("no guaranteed capacity.*: root.etl");
  }

  @Test
  void admitsFewerMastersWhereTheyFillTheCluster() throws Exception {
    String job = "0,0,etl,ada,4096,1,1,j%1$d,yes\n30,100,etl,ada,2048,1,2,j%1$d,no\n";

    JsonNode advice =
        advice(
            ONE_QUEUE + ANY_MASTERS + TUNED,
            IntStream.range(0, 10).mapToObj(job::formatted).collect(Collectors.joining()));

    assertThat(settingsOf(advice.get(0)))
        .isEqualTo(parse("root.etl.maximum-am-resource-percent=0.5"));
    assertThat(advice.get(0).get("newlyFinished").asInt()).isEqualTo(10);
  }

  @Test
  void jobsThatCannotFinishAreNoAllClear() throws Exception {
    Files.writeString(nodes, "memory_mb,vcores\n8192,8");

    advice(ONE_QUEUE, "0,0,etl,ada,4096,1,1,j,yes\n5,60,etl,ada,8192,1,1,j,no");

    assertThat(out).contains("1 job cannot finish, and no").doesNotContain("Nothing to change");
  }

  @ParameterizedTest
  @CsvSource({
    "multiple-assignments-enabled=false, multiple-assignments-enabled=true",
    "maximum-container-assignments=1, maximum-container-assignments=100"
  })
  void fasterHeartbeatsNeedNoHeddle(String today, String advised) throws Exception {
    JsonNode advice =
        advice(ONE_QUEUE + TUNED + "per-node-heartbeat." + today, "0,2,etl,ada,1024,1,128");

    assertThat(settingsOf(advice.get(0))).isEqualTo(parse("per-node-heartbeat." + advised));
  }

  @ParameterizedTest
  @ValueSource(strings = {"root.etl.", "root.", "user.ada."})
  void liftsALimitOnParallelApplications(String whose) throws Exception {
    JsonNode advice = advice(ONE_QUEUE + TUNED + whose + "max-parallel-apps=1", SMALL.repeat(4));

    assertThat(allSettingsOf(advice)).isEqualTo(parse(whose + "max-parallel-apps=5"));
  }

  @Test
  void changesALeafsOwnRule() throws Exception {
    settings.putAll(Scheme.HEDDLE.settings());

    JsonNode advice =
        advice(ONE_QUEUE + ANY_MASTERS + "root.etl.heddle.order=none", LARGE + SMALL.repeat(20));

    assertThat(settingsOf(advice.get(1))).isEqualTo(parse("root.etl.heddle.order=least-work"));
  }

  @Test
  void aMilderMaximumSparesAGuaranteedQueue() throws Exception {
    JsonNode advice =
        advice(
            TWO_QUEUES
                + "root.etl.maximum-capacity=25 root.etl.user-limit-factor=4"
                + " root.etl.disable_preemption=true",
            LARGE + "60,60,web,bob,1024,1,4");

    assertThat(allSettingsOf(advice)).isEqualTo(parse("root.etl.maximum-capacity=81"));
    assertThat(out).contains("disable_preemption").doesNotContain("Without preemption", "Loses");
  }
}

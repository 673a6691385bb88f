package io.heddle.tools.selftest;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulerProbesTest {
  static List<Probe<SimCluster.Builder>> probes() {
    return SchedulerProbes.ALL;
  }

  @Tag("every-version")
  @ParameterizedTest(name = "{0}")
  @MethodSource("probes")
  void eachStoryPasses(Probe<SimCluster.Builder> probe) throws Exception {
    probe.story().play(SchedulerProbes.cluster());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AllocatorSeam",
        "SameCallGrants",
        "PreemptionGuard",
        "OpportunisticVictims",
        "LostContainerGuard"
      })
  void withoutItsSeamAStoryFailsItsPartAlone(String seam) {
    Probe<SimCluster.Builder> probe =
        probes().stream().filter(one -> one.seams().contains(seam)).findFirst().orElseThrow();
    Verdicts verdicts = new Verdicts(line -> {});

    verdicts.probe(probe, SimCluster.builder(Scheme.STOCK));

    assertThat(verdicts.report("3"))
        .containsPattern("HeddleScheduler +FAILED")
        .containsPattern("(?s)(safe to switch on.*){3}")
        .contains(probe.behaviour(), seam);
  }

  /**
   * The manual's tables list the seams, and with them every class of the core's package of seams.
   */
  @Test
  void everySeamHasAStory() throws IOException {
    String manual = Files.readString(Installation.home().resolve("docs/internals.md"));
    Set<String> seams = new TreeSet<>();
    for (String section : StringUtils.substringsBetween(manual, "### Seams", "\n## ")) {
      Pattern.compile("(?m)^\\| `(\\w+)` \\|")
          .matcher(section)
          .results()
          .forEach(row -> seams.add(row.group(1)));
    }
    Path sources = Installation.home().resolve("yarn-rm-plugin/src/main/java/io/heddle/rm/hadoop");
    try (DirectoryStream<Path> files = Files.newDirectoryStream(sources, "[A-Z]*.java")) {
      files.forEach(
          file -> assertThat(seams).contains(file.getFileName().toString().replace(".java", "")));
    }

    assertThat(
            Stream.of(SchedulerProbes.ALL, NodeProbes.ALL, List.of(NodeProbes.GUARD))
                .<Probe<?>>flatMap(List::stream)
                .flatMap(probe -> Stream.of(probe.seams().split(" "))))
        .as("the seams in SchedulerProbes.ALL and NodeProbes.ALL")
        .hasSameElementsAs(seams);
  }
}

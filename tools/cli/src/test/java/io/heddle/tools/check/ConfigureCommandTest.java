package io.heddle.tools.check;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Applies the diffs with the real {@code patch}, and judges the result with {@code check}. */
class ConfigureCommandTest {
  private static final String KEY = "yarn.resourcemanager.scheduler.class";
  private static final String STOCK =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler";
  private static final String HEDDLE = "io.heddle.rm.HeddleScheduler";
  private static final String SITE =
      """
      <?xml version="1.0"?>
      <configuration>
      \t<!-- Zürich. <property><name>%s</name><value>old</value></property> -->
      \t<property>
      \t\t<name>%s</name>
      \t\t<value>%s</value> <!-- since the move -->
      \t\t<description>Ours.</description>
      \t</property>
      </configuration>
      """
          .formatted(KEY, KEY, STOCK);
  private static final String CAPACITY =
      """
      <configuration>
        <property><name>yarn.scheduler.capacity.root.queues</name><value>default</value></property>
      </configuration>
      """;

  @TempDir Path folder;
  private Path site;
  private Path capacity;
  private byte[] diff = {};

  @BeforeEach
  void writeStockFiles() throws IOException {
    site = Files.writeString(folder.resolve("yarn-site.xml"), SITE);
    capacity = Files.writeString(folder.resolve("capacity-scheduler.xml"), CAPACITY);
  }

  @ParameterizedTest
  @CsvSource({
    "scheduler,   scheduler, on on off off off",
    "policies,    policies,  off on off off off",
    "listener,    listener,  off off off on off",
    "processor,   processor, off off off off on",
    "interceptor, processor, off off on on on"
  })
  void aStageGoesInPassesTheCheckAndComesOutWithoutATrace(String stage, String undo, String states)
      throws Exception {
    apply("--stage", stage);
    assertThat(checkedStates()).isEqualTo(states);
    assertThat(configure("--stage", stage).err()).contains("Nothing to change");
    assertThat(diff).isEmpty();

    apply("--stage", undo, "--remove");
    assertThat(site).hasContent(SITE);
    assertThat(capacity).hasContent(CAPACITY);
  }

  @Test
  void theProjectsOwnFilesLoseEveryStageAndNoComment() throws Exception {
    Files.write(site, Files.readAllBytes(Mistake.CONF.resolve("yarn-site.xml")));
    Files.write(capacity, Files.readAllBytes(Mistake.CONF.resolve("capacity-scheduler.xml")));
    List<String> comments = comments();

    apply("--stage", "interceptor", "--remove");
    assertThat(checkedStates()).isEqualTo("on on off off on");
    apply("--stage", "processor", "--remove");
    apply("--remove");

    assertThat(checkedStates()).isEqualTo("off off off off off");
    assertThat(comments()).isEqualTo(comments).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "interceptor, heddle.opportunistic.proxied-masters=all,  1. Set heddle.opportunistic.proxied-masters to none.*2. Wait.*ProxiedMasters",
    "processor,   heddle.opportunistic.proxied-masters=none, 1. Wait.*ProxiedMasters",
    "processor,   heddle.scheduler.lending.enabled=false,    1. Set.*2. Wait.*ProxiedMasters.*3. Wait.*BorrowedMB",
    "scheduler,   heddle.scheduler.lending.enabled=true,",
    "processor,   yarn.scheduler.configuration.store.class=zk, 1. Set.*3. If lending is on.*schedulerconf.*4. Wait.*BorrowedMB",
    "scheduler,   heddle.scheduler.locality-wait=2s,",
    "policies,    heddle.scheduler.lending.enabled=true,"
  })
  void aRemovalSaysWhatMustBeDrainedFirst(String stage, String setting, String steps)
      throws Exception {
    apply();
    apply("--stage", "policies");
    apply("--stage", "interceptor");
    String property = "<property name='%s' value='%s'/>".formatted((Object[]) setting.split("="));
    Files.writeString(
        site, Files.readString(site).replace("</configuration>", property + "</configuration>"));

    String said = configure("--stage", stage, "--remove").err();

    assertThat(diff).isNotEmpty();
    if (steps == null) {
      assertThat(said).doesNotContain("First:");
    } else {
      assertThat(said).containsPattern("(?s)First:\\s+" + steps);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "scheduler, true,  1. Set heddle.scheduler.lending.enabled to false.*2. Wait.*BorrowedMB.*stock",
    "scheduler, false, 1. Wait.*BorrowedMB.*stock",
    "listener,  true,  1. Set heddle.scheduler.lending.enabled to false.*2. Wait.*BorrowedMB.*guard"
  })
  void lentRoomIsDrainedBeforeItIsLeftUnguarded(String stage, boolean lends, String steps)
      throws Exception {
    apply();
    apply("--stage", stage.equals("listener") ? stage : "policies");
    String property = "<property name='heddle.scheduler.lending.enabled' value='" + lends + "'/>";
    Files.writeString(
        site, Files.readString(site).replace("</configuration>", property + "</configuration>"));

    assertThat(configure("--stage", stage, "--remove").err())
        .containsPattern("(?s)First:\\s+" + steps);
  }

  @Test
  void thePolicyRuleIsCheckedAndComesOutWithThePolicies() throws Exception {
    apply();
    String rule = "  <property name='yarn.scheduler.capacity.root.heddle.policy%s' value='%s'/>\n";
    String rules = rule.formatted("", "pack") + rule.formatted(".threshold", "0.9");
    Files.writeString(capacity, CAPACITY.replace("</configuration>", rules + "</configuration>"));
    assertThat(CommandRun.of("check", folder.toString()).out())
        .contains("pack (by rule)", "0 warnings");

    apply("--stage", "policies", "--remove");

    assertThat(capacity).hasContent(CAPACITY);
  }

  static Stream<Named<byte[]>> savedFiles() {
    return Stream.of(
        Named.of("plain", SITE.getBytes(UTF_8)),
        Named.of("CRLF", SITE.replace("\n", "\r\n").getBytes(UTF_8)),
        Named.of("byte order mark", ("\uFEFF" + SITE).getBytes(UTF_8)),
        Named.of("no last newline", SITE.strip().getBytes(UTF_8)),
        Named.of("one line", SITE.replace("\n", "").getBytes(UTF_8)),
        Named.of("Latin-1", SITE.replace("?>", " encoding='ISO-8859-1'?>").getBytes(ISO_8859_1)),
        Named.of("CDATA name", SITE.replace(KEY, "<![CDATA[" + KEY + "]]>").getBytes(UTF_8)),
        Named.of(
            "attributes",
            "<configuration>\n<property value='%s' name=\"%s\"/>\n</configuration>\n"
                .formatted(STOCK, KEY)
                .getBytes(UTF_8)));
  }

  @ParameterizedTest
  @MethodSource("savedFiles")
  void onlyTheValuesBytesChange(byte[] file) throws Exception {
    Files.write(site, file);

    apply();
    assertThat(Files.readString(site, ISO_8859_1))
        .isEqualTo(new String(file, ISO_8859_1).replace(STOCK, HEDDLE));

    apply("--stage", "interceptor");
    assertThat(checkedStates()).isEqualTo("on on on on on");
  }

  @ParameterizedTest
  @CsvSource({
    "<configuration/>",
    "<configuration></configuration>",
    "<configuration><property><name>" + KEY + "</name><value/></property></configuration>"
  })
  void anEmptyFileOrValueIsFilled(String file) throws Exception {
    Files.writeString(site, file);

    apply();

    assertThat(checkedStates()).startsWith("on ");
  }

  @Test
  void aNewPropertyIsLaidOutAsTheFilesLast() throws Exception {
    apply("--stage", "processor");
    apply("--stage", "policies");

    assertThat(site)
        .content()
        .contains(
            "\t<property>\n\t\t<name>yarn.resourcemanager.opportunistic-container-allocation.enabled</name>\n\t\t<value>true</value>\n\t</property>\n");
    assertThat(capacity)
        .content()
        .contains(
            "\n  <property><name>yarn.scheduler.capacity.multi-node-sorting.policy</name><value>spread</value></property>\n");
  }

  @Test
  void aKeyIsChangedInTheIncludedFileThatSetsItAndListsKeepTheirItems() throws Exception {
    String list =
        "<property name='yarn.resourcemanager.application-master-service.processors' value='${ours}'/>";
    Path included =
        Files.writeString(
            folder.resolve("our rm.xml"),
            SITE.replace("</configuration>", list + "</configuration>"));
    Files.writeString(
        site,
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\n<property name='ours' value='com.example.Audit'/>\n<xi:include href='our rm.xml'/>\n</configuration>\n");

    apply();
    apply("--stage", "processor");

    assertThat(included)
        .content()
        .contains(HEDDLE, "'${ours},io.heddle.opportunistic.rm.OpportunisticProcessor'");
    assertThat(site).content().doesNotContain("io.heddle");
  }

  @ParameterizedTest
  @CsvSource({
    "scheduler, " + KEY + ", " + Mistakes.FAIR + ", needs the Capacity Scheduler",
    "policies, yarn.scheduler.configuration.store.class, leveldb, yarn schedulerconf",
    "scheduler, heddle.scheduler.ramp, soon, would not pass the check",
    "scheduler, yarn.resourcemanager.scheduler&#46;class, "
        + STOCK
        + ", set it to "
        + HEDDLE
        + " by hand"
  })
  void whatCannotBeDoneGivesItsCauseAndNoDiff(String stage, String key, String value, String cause)
      throws IOException {
    Files.writeString(
        site,
        "<configuration><property name='%s' value='%s'/></configuration>".formatted(key, value));

    assertRefused(configure("--stage", stage), cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "<property name='yarn.resourcemanager.scheduler.class' value=''/>"})
  void aFileThatPatchCannotEditIsRefused(String toChange) throws IOException {
    Files.writeString(site, "<configuration>" + toChange + "</configuration>", UTF_16);

    assertRefused(configure("--stage", "scheduler"), "save the file as UTF-8");
  }

  private void assertRefused(CommandRun run, String cause) {
    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).contains(cause);
    assertThat(diff).isEmpty();
  }

  private CommandRun configure(String... options) {
    PrintStream usual = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed));
    try {
      return CommandRun.of(
          Stream.concat(Stream.of("configure", folder), Stream.of(options)).toArray());
    } finally {
      System.setOut(usual);
      diff = printed.toByteArray();
    }
  }

  private void apply(String... options) throws IOException, InterruptedException {
    CommandRun run = configure(options);
    assertThat(run.exitCode()).as(run.err()).isZero();
    Process patch =
        new ProcessBuilder("patch", "-p1", "--batch", "--fuzz=0")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    try (OutputStream in = patch.getOutputStream()) {
      in.write(diff);
    }
    String said = new String(patch.getInputStream().readAllBytes(), UTF_8);
    assertThat(patch.waitFor()).as(said).isZero();
  }

  private String checkedStates() {
    CommandRun run = CommandRun.of("check", folder);
    assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
    return String.join(" ", CheckCommandTest.states(run));
  }

  private List<String> comments() throws IOException {
    return Pattern.compile("(?s)<!--.*?-->")
        .matcher(Files.readString(site) + Files.readString(capacity))
        .results()
        .map(MatchResult::group)
        .toList();
  }
}

package io.heddle.tools.jobs;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/**
 * Tez's own word count, submitted by Tez's own client. The job knows nothing of Heddle, and like
 * every Tez job it takes the scheduler's address as it is on the client.
 */
public final class TezWordCount implements AutoCloseable {
  private static final Pattern SUBMITTED = Pattern.compile("Submitted application (\\w+)");

  private final LocalCluster cluster;
  private final Path output;
  private final Path log;
  private final Process client;

  /** Starts the client, with the folder of Tez's jars. */
  public TezWordCount(LocalCluster cluster, Path jars) throws IOException {
    Path folder = Files.createTempDirectory(cluster.folder(), "tez");
    Path tez = Files.createSymbolicLink(folder.resolve("jars"), jars.toAbsolutePath());
    // Tez's come first: it needs a later protobuf than Hadoop has.
    String classpath = tez + "/*:" + cluster.classpath();
    this.cluster = cluster;
    this.output = folder.resolve("output");
    this.log = folder.resolve("client.log");
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
    command.add("-D" + Loopback.HOSTS_PROPERTY + "=" + cluster.folder().resolve("hosts"));
    command.addAll(List.of("-cp", classpath, "org.apache.tez.examples.WordCount"));
    for (String setting :
        List.of(
            "tez.ignore.lib.uris=true",
            "tez.cluster.additional.classpath.prefix=" + classpath,
            "tez.staging-dir=" + folder.resolve("staging"),
            "tez.am.resource.memory.mb=512",
            "tez.task.resource.memory.mb=512",
            "tez.am.launch.cmd-opts=-Xmx384m",
            "tez.task.launch.cmd-opts=-Xmx384m",
            "tez.am.tez-ui.webservice.enable=false",
            "tez.am.sleep.time.before.exit.millis=0",
            "tez.runtime.io.sort.mb=8")) {
      command.add("-D" + setting);
    }
    command.add(Files.copy(WordCount.input(), folder.resolve("input")).toUri().toString());
    command.addAll(List.of(output.toUri().toString(), "1"));
    client =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Waits until the application has been submitted. */
  public LocalApp app() {
    cluster.await("Tez's client", () -> !client.isAlive() || submitted().isPresent());
    return new LocalApp(
        cluster, ApplicationId.fromString(submitted().orElseThrow(this::clientFailed).group(1)));
  }

  /** Waits for the job, and throws unless its output is right. */
  public void awaitAndCheck() {
    new WordCount(app(), output).awaitAndCheck();
  }

  private Optional<MatchResult> submitted() {
    String text = ClusterException.attempt("read " + log, () -> Files.readString(log));
    return SUBMITTED.matcher(text).results().findFirst();
  }

  private ClusterException clientFailed() {
    cluster.keepFiles();
    return new ClusterException("Tez's client submitted nothing; its log is " + log);
  }

  @Override
  public void close() {
    Processes.awaitExit(client.destroyForcibly());
  }
}

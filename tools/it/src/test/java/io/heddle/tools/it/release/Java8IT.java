package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.demo.Demo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@EnabledIfEnvironmentVariable(named = "JAVA8_HOME", matches = ".+")
class Java8IT {
  @Test
  void theDemoPassesWithDaemonsOnJava8(@TempDir Path folder) throws Exception {
    Path java8 = Path.of(System.getenv("JAVA8_HOME"));
    Path source = folder.resolve("HostsFile.java");
    Files.copy(getClass().getResourceAsStream("/java8/HostsFile.java.txt"), source);
    Command.succeed(
        new ProcessBuilder(java8 + "/bin/javac", source.toString()), folder, Duration.ofMinutes(1));
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(
        services.resolve("sun.net.spi.nameservice.NameServiceDescriptor"), "HostsFile");

    try (LocalCluster cluster =
        LocalCluster.builder()
            .hadoop("3.3.6")
            .javaHome(java8)
            // This JVM's newer MapReduce client would write a placeholder that 3.3.6 does not know.
            .set("mapreduce.jvm.add-opens-as-default", false)
            .classpath(folder)
            .daemonJvmOption("-Dsun.net.spi.nameservice.provider.1=file,hosts")
            .shuffle()
            .start()) {
      assertThat(Demo.run(cluster, 1, System.out::println).faults()).isEmpty();
      assertThat(cluster.rm().logText()).contains("java = 1.8", "version = 3.3.6");
      assertThat(cluster.node("host1").logText()).contains("java = 1.8", "version = 3.3.6");
    }
  }
}

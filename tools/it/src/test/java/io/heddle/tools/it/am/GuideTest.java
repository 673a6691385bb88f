package io.heddle.tools.it.am;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.tools.cluster.local.Installation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keeps docs/allocator.md in step with the code. */
class GuideTest {
  private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final String IMPORTS =
      """
      import io.heddle.am.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.function.*;
      import org.apache.hadoop.io.Text;
      import org.apache.hadoop.security.Credentials;
      import org.apache.hadoop.yarn.api.protocolrecords.*;
      import org.apache.hadoop.yarn.api.records.*;
      import org.apache.hadoop.yarn.client.ClientRMProxy;
      import org.apache.hadoop.yarn.client.api.*;
      import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
      import org.apache.hadoop.yarn.client.api.async.*;
      import org.apache.hadoop.yarn.exceptions.YarnException;
      import org.apache.hadoop.yarn.util.ConverterUtils;
      """;

  private static String guide() throws IOException {
    return Files.readString(Installation.home().resolve("docs/allocator.md"));
  }

  @Test
  void examplesAndTheExamplePackageCompileAsJava8(@TempDir Path folder) throws IOException {
    List<String> examples = EXAMPLE.matcher(guide()).results().map(m -> m.group(1)).toList();
    assertThat(examples).hasSizeGreaterThan(5);
    Path source = folder.resolve("Guide.java");
    Files.writeString(source, IMPORTS + "class Guide {\n" + String.join("\n", examples) + "}\n");
    List<String> arguments =
        new ArrayList<>(
            List.of("--release", "8", "-proc:none", "-d", folder.toString(), source.toString()));
    try (Stream<Path> files = Files.walk(Installation.home().resolve("examples/src/main/java"))) {
      files.filter(Files::isRegularFile).forEach(file -> arguments.add(file.toString()));
    }
    ByteArrayOutputStream messages = new ByteArrayOutputStream();

    int exitCode =
        ToolProvider.getSystemJavaCompiler()
            .run(null, messages, messages, arguments.toArray(String[]::new));

    assertThat(exitCode).as(messages.toString()).isZero();
  }

  @Test
  void everyOptionAndReasonIsDescribed() throws IOException {
    Stream<String> options =
        Stream.of(GroupSpec.Builder.class.getMethods())
            .filter(method -> method.getReturnType() == GroupSpec.Builder.class)
            .map(method -> method.getName());
    Stream<String> reasons =
        Stream.of(Reason.values()).filter(reason -> reason != Reason.NONE).map(Reason::name);

    assertThat(guide())
        .contains(Stream.concat(options, reasons).map(name -> "`" + name + "`").toList());
  }
}

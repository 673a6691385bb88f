package io.heddle.tools.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeListingTest {
  private static final String LISTING =
      """
      2025-03-31 14:05:00,000 INFO client.RMProxy: Connecting to ResourceManager at rm:8032
      Total Nodes:3
               Node-Id\t     Node-State\tNode-Http-Address\tNumber-of-Running-Containers
                a:8041\t        RUNNING\t           a:8042\t                           2
      Detailed Node Information :
      \tConfigured Resources : <memory:4096, vCores:4, yarn.io/gpu: 2>
      \tAllocated Resources : <memory:1024, vCores:1>
      \tNode-Labels : gpu
                b:8041\t           LOST\t           b:8042\t                           0
      Detailed Node Information :
      \tConfigured Resources : <memory:1024, vCores:1>
                a:9041   RUNNING   a:9042   0
      Detailed Node Information :
          Configured Resources : <memory:2048, vCores:2>
          Node-Labels :\s
      """;

  @TempDir Path folder;

  private final List<String> notes = new ArrayList<>();

  private List<Node> read(String text) throws IOException {
    return InputFiles.nodes(Files.writeString(folder.resolve("nodes.txt"), text), notes::add);
  }

  @Test
  void readsRunningNodesWithTheirWholeSize() throws IOException {
    assertThat(read(LISTING.replace("\n", "\r\n")))
        .containsExactly(
            new Node("a:8041", "a", Size.of(4096, 4).with(Size.GPU, 2)),
            new Node("a:9041", "a", Size.of(2048, 2)));
    assertThat(String.join("\n", notes)).contains("1 left out as LOST", "node labels (on 1)");
  }

  @ParameterizedTest
  @CsvSource({
    "Configured, Other, line 4: the node \"a:8041\" has no size; list it with -showDetails",
    "Nodes:3, Nodes:4, it announces 4 nodes and lists 3",
    "a:9041, a:8041, line 12: the node \"a:8041\" is listed twice",
    "memory:4096, memory:4 GB, line 6: \"memory:4 GB"
  })
  void namesWhatIsWrong(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(LISTING.replace(right, wrong))).hasMessageContaining(message);
  }
}

package io.heddle.tools.workload;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The JSON here has single quotes for double ones. */
class NodesJsonTest {
  private static final String NODE =
      "{'id':'a:1','nodeHostName':'a','state':'RUNNING','totalResource':{'memory':8192,'vCores':4}}";

  @TempDir Path folder;
  private final List<String> notes = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'nodes':{'node':[" + NODE + "]}}",
        "\uFEFF\r\n{'saved':{'node':1},'nodes':{'node':[" + NODE + "]}}\r\n",
        "{'nodes':{'node':" + NODE + "}}",
        "{'node':[" + NODE + "]}",
        "[" + NODE + "]",
        "[{'id':'a:1','nodeHostName':'a','totalResource':{'memory':'8192','vCores':4.0}}]"
      })
  void readsTheWholeSizeOfANode(String json) throws IOException {
    assertThat(read(json)).containsExactly(new Node("a:1", "a", Size.of(8192, 4)));
    assertThat(notes).isEmpty();
  }

  @Test
  void readsFurtherResourceTypes() throws IOException {
    String types =
        "'vCores':4,'resourceInformations':{'resourceInformation':["
            + "{'name':'memory-mb','value':8192},{'name':'vcores','value':4},"
            + "{'name':'yarn.io/gpu','value':2},{'name':'yarn.io/fpga','value':0}]}";

    assertThat(read("[" + NODE.replace("'vCores':4", types) + "]"))
        .extracting(Node::size)
        .containsExactly(Size.of(8192, 4).with(Size.GPU, 2));
  }

  @Test
  void saysWhatItLeavesOut() throws IOException {
    String labelled = NODE.replace("'state'", "'nodeLabels':['gpu'],'state'");
    String drained = NODE.replace("a:1", "b:1").replace("8192", "0");

    assertThat(read("[" + labelled + "," + drained + ",{'id':'a:1','state':'LOST'}]")).hasSize(1);
    assertThat(String.join("\n", notes))
        .contains("1 left out as LOST", "1 left out as having no memory", "node labels (on 1)");
  }

  static Stream<Arguments> refusals() {
    String tooMany =
        IntStream.range(0, 10_001)
            .mapToObj(i -> NODE.replace("a:1", "a:" + i))
            .collect(joining(","));
    return Stream.of(
        arguments("{'nodes':null}", "no running nodes"),
        arguments("{'apps':{'app':[]}}", "expected the JSON of /ws/v1/cluster/nodes"),
        arguments("{'nodes':{'node':[\n" + NODE, "line 2: not valid JSON"),
        arguments("[" + NODE + "]\n[" + NODE + "]", "a second JSON document"),
        arguments("[" + NODE + ",\n" + NODE + "]", "line 2: the node \"a:1\" is listed twice"),
        arguments("[" + NODE + ",\nnull]", "line 2: a node has no \"id\""),
        arguments("<?xml version='1.0'?><nodes/>", "this is XML or HTML"),
        arguments("// saved today\n[" + NODE + "]", "line 1: not valid JSON"),
        arguments("[" + NODE.replace("8192", "NaN") + "]", "not valid JSON"),
        arguments("[" + NODE.replace("RUNNING", "up") + "]", "has the unknown state \"UP\""),
        arguments(
            "[{'id':'a:1','availMemoryMB':8192}]", "the node \"a:1\" has no \"totalResource\""),
        arguments("[{'id':'a:1','totalResource':{}}]", "the node \"a:1\" has no \"memory\""),
        arguments("[" + NODE.replace("8192", "'8G'") + "]", "\"8G\", not a whole number"),
        arguments("[" + NODE.replace("8192", "-1") + "]", "is not from 0 to 1,000,000,000"),
        arguments("[{'id':" + "[".repeat(100_000), "nested deeper than the limit"),
        arguments("[" + tooMany + "]", "more than the limit of 10,000 nodes"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refusals")
  void namesTheCause(String json, String message) {
    assertThatThrownBy(() -> read(json))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message)
        .hasMessageNotContainingAny("Source", "Feature");
  }

  private List<Node> read(String json) throws IOException {
    Path file = Files.writeString(folder.resolve("nodes.json"), json.replace('\'', '"'));
    return InputFiles.nodes(file, notes::add);
  }
}

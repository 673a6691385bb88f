package io.heddle.tools.workload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvInputTest {
  private static final String HEADER = "name,memory_mb,vcores\n";
  private static final String PLAIN =
      "name,memory_mb,vcores,gpu,count\nweb,2048,1,0,2\ntrain,65536,8,4,1\n";
  private static final Request WEB = new Request("web", Size.of(2048, 1));
  private static final Request TRAIN = new Request("train", Size.of(65536, 8).with(Size.GPU, 4));

  @TempDir Path folder;
  private final List<String> notes = new ArrayList<>();

  static Stream<Arguments> sameTable() {
    return Stream.of(
        arguments("plain", PLAIN),
        arguments("byte order mark", "\uFEFF" + PLAIN),
        arguments("CRLF", PLAIN.replace("\n", "\r\n")),
        arguments("CR", PLAIN.replace("\n", "\r")),
        arguments("no last line end", PLAIN.strip()),
        arguments("semicolons", PLAIN.replace(',', ';')),
        arguments("tabs and an empty cell", PLAIN.replace(",0,", ",,").replace(',', '\t')),
        arguments("Excel's hint", "sep=;\r\n" + PLAIN.replace(',', ';')),
        arguments("padding", PLAIN.replace(",", " ,\u00A0 ")),
        arguments("quotes", PLAIN.replaceAll("(\\w+)", " \"$1\"")),
        arguments(
            "headings", PLAIN.replace("name,memory_mb,vcores,gpu", "Name,Memory (MB),vCores,GPUs")),
        arguments(
            "YARN's names", PLAIN.replace("memory_mb,vcores,gpu", "memory-mb,vcores,yarn.io/gpu")),
        arguments("titles", "\"Q3\" plan, draft\nName,Ops\n\n,,,\n" + PLAIN),
        arguments("blank rows", PLAIN.replace("\n", "\n\n , ,,\n")),
        arguments("a comment", PLAIN + "# the end\n"),
        arguments("trailing delimiters", PLAIN.replace("\n", ",,\n")),
        arguments(
            "joined files", PLAIN.replace("train", "\uFEFFname,memory_mb,vcores,gpu,count\ntrain")),
        arguments("decimals of zero", PLAIN.replace("2048", "2048.0").replace(",8,", ",8.00,")),
        arguments("thousands by comma", PLAIN.replace("65536", "\"65,536\"")),
        arguments("thousands by space", PLAIN.replace("65536", "65\u202F536")),
        arguments("exponents", PLAIN.replace("2048", "2.048E+03").replace(",8,", ",8.00e0,")),
        arguments("a short row", PLAIN.replace("4,1", "4")),
        arguments("a count of zero", PLAIN + "off,1,1,0,0\n"),
        arguments(
            "another order, with an index",
            ",count,gpu,vcores,memory_mb,name\n0,2,0,1,2048,web\n1,1,4,8,65536,train\n"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("sameTable")
  void readsTheTableHoweverItWasSaved(String way, String text) throws IOException {
    assertThat(requests(text)).containsExactly(WEB, WEB, TRAIN);
    assertThat(notes).isEmpty();
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        arguments("", ": the file is empty"),
        arguments("web,2048,1\n", "line 1: no header row"),
        arguments("\nname,memory_gb,vcores\n", "line 2: the header has no column memory_mb"),
        arguments("memory_mb,vcores,gpu,GPUs\n", "line 1: the columns \"gpu\" and \"GPUs\" mean"),
        arguments(HEADER, "line 1: no requests follow"),
        arguments("Title\r\n\r\n" + HEADER + "\na,2G,1", "line 5: memory_mb is \"2G\", but must"),
        arguments(HEADER + "\"a\nb\",1,1\nc,-1,1", "line 4: memory_mb is \"-1\""),
        arguments(HEADER + "a,1,0.5", "line 2: vcores is \"0.5\""),
        arguments(HEADER + "a,1.000,1", "may be for decimals or for thousands"),
        arguments("memory_mb;vcores\n2,048;1", "may be for decimals or for thousands"),
        arguments(HEADER + "a,2,048,1", "line 2: 4 cells, but the header has 3"),
        arguments(HEADER + "a,1.31E+05,1", "which a spreadsheet may have rounded"),
        arguments(HEADER + "a,1.55E+01,1", "must be a whole number"),
        arguments(HEADER + "a,0,1", "line 2: a request needs at least 1 MB"),
        arguments(HEADER + "a,1,1\nExported today", "line 3: no value for memory_mb"),
        arguments(HEADER + "a,1,1\nTotal,1,1", "line 3: \"Total\" may be a request, or a total"),
        arguments(HEADER + "#a,1,1", "line 2: \"#a\" may be a request, or a total or comment"),
        arguments(HEADER + "a,1,1\n\"b,1,1\nc,1,1", "line 3: a quote is not closed"),
        arguments(HEADER + "a,1,\"x\ny\u001B[2J\"", "vcores is \"x y [2J\""),
        arguments(HEADER + "a,99999999999999999999,1", "above the limit of 1,000,000,000"),
        arguments(HEADER + "a".repeat(256) + ",1,1", "line 2: the name is longer than"),
        arguments("memory_mb,vcores,fpga\n1,1,2\n1,1,two", "line 3: fpga is \"two\""),
        arguments("memory_mb,vcores,ip\n1,1,127.0.0.1", "remove the column if it is no resource"),
        arguments("memory_mb,vcores,<b>\n1,1,2", "line 1: \"<b>\" cannot name a resource type"),
        arguments("memory_mb,vcores,a,b,c,d,e,f,g,h,i\n" + "1,".repeat(11), "limit of 8 further"),
        arguments(HEADER + "1,".repeat(101), "line 2: more than the limit of 100 columns"),
        arguments("memory_mb,vcores,count\n1,1,100000\n1,1,1", "line 3: more than the limit of"),
        arguments(HEADER + "a,1,1\n".repeat(100_001), "line 100002: more than the limit of"),
        arguments("{\"nodes\":{}}", "requests are read from CSV only"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refusals")
  void namesTheLineAndTheCause(String text, String message) {
    assertThatThrownBy(() -> requests(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(folder.resolve("input.csv").toString())
        .hasMessageContaining(message);
  }

  @Test
  void takesColumnsOfNumbersForResourceTypesAndSaysWhichItLeavesOut() throws IOException {
    assertThat(requests("memory_mb,vcores,Example.com/Disks,queue\n1,2,3,etl"))
        .containsExactly(new Request("request", Size.of(1, 2).with("example.com/disks", 3)));
    assertThat(notes).singleElement().asString().contains("\"queue\" holds no numbers");
  }

  @Test
  void roundsOpenbRequestsUpToWholeUnits() throws IOException {
    String text =
        """
        name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,creation_time
        shared,3100,5000,1,460,,LS,17
        tiny,1000,0,0,0,,BE,18
        """;
    assertThat(requests(text))
        .containsExactly(
            new Request("shared", Size.of(5120, 4).with(Size.GPU, 1)),
            new Request("tiny", Size.of(1024, 1)));
    assertThat(notes).isEmpty();
  }

  @Test
  void roundsOpenbNodesDown() throws IOException {
    assertThat(nodes("sn,cpu_milli,memory_mib,gpu,model\nn,31900,5000,2,X1\n"))
        .containsExactly(new Node("n", Size.of(5000, 31).with(Size.GPU, 2)));
  }

  @Test
  void givesEveryNodeANameOfItsOwn() throws IOException {
    assertThat(nodes("name,memory_mb,vcores,count\na,1,1,2\nb,1,1\nb,1,1\na,1,1,2"))
        .extracting(Node::host)
        .containsExactly("a-1", "a-2", "b", "b-2", "a-3", "a-4");
  }

  @Test
  void refusesTooManyNodes() {
    assertThatThrownBy(() -> nodes("memory_mb,vcores,count\n1,1,10001"))
        .hasMessageContaining("line 2: count is \"10001\", which is above the limit of 10,000");
  }

  @Test
  void refusesOtherEncodingsWithTheLine() throws IOException {
    Path file = Files.writeString(folder.resolve("latin.csv"), HEADER + "é,1,1", ISO_8859_1);

    assertThatThrownBy(() -> InputFiles.nodes(file, notes::add))
        .hasMessageEndingWith("line 2: not UTF-8 text; save the file as UTF-8");
  }

  @Test
  void refusesWhatIsMissingOrTooLarge() throws IOException {
    Path file = folder.resolve("large.csv");
    assertThatThrownBy(() -> InputFiles.nodes(file, notes::add))
        .hasMessageEndingWith("no such file");
    assertThatThrownBy(() -> InputFiles.nodes(folder, notes::add))
        .hasMessageContaining("cannot be read");

    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(129L << 20);
    }
    assertThatThrownBy(() -> InputFiles.nodes(file, notes::add))
        .hasMessageEndingWith("larger than the limit of 128 MiB");
  }

  private List<Request> requests(String text) throws IOException {
    return InputFiles.requests(Files.writeString(folder.resolve("input.csv"), text), notes::add);
  }

  private List<Node> nodes(String text) throws IOException {
    return InputFiles.nodes(Files.writeString(folder.resolve("input.csv"), text), notes::add);
  }
}

package io.heddle.tools.report;

import static io.heddle.tools.replay.Outcome.REFUSED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Outcome;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

class ReportTest {
  private static final String MARKUP = "'\"><script>${map}%s";

  private final Workload workload =
      new Workload(
          List.of(
              new Node("a:1", "a", Size.of(4096, 4)),
              new Node("a:2", "a", Size.of(4096, 4)),
              new Node(MARKUP, Size.of(8192, 8).with(Size.GPU, 2))),
          List.of(
              new Request("small", Size.of(2048, 1)),
              new Request("small", Size.of(2048, 1)),
              new Request(MARKUP, Size.of(8192, 2).with(Size.GPU, 1))));

  private final Comparison comparison =
      new Comparison(
          workload,
          List.of(
              new Outcome(Scheme.STOCK, workload, new int[] {2, 2, REFUSED}),
              new Outcome(Scheme.PACK, workload, new int[] {0, 0, 2})));

  @Test
  void worksOutEachFigureAndMarksTheBest() {
    assertThat(comparison.summary())
        .containsExactly(
            "3 nodes on 2 hosts with 16 GB, 16 vcores, 2 GPUs",
            "3 requests for 12 GB (75.0%), 4 vcores (25.0%), 1 GPU (50.0%)");
    assertThat(comparison.figures().rows())
        .map(ReportTest::text)
        .containsExactly(
            "Memory allocated: 25.0% 75.0%*",
            "Vcores allocated: 12.5% 25.0%*",
            "GPUs allocated: 0.0% 50.0%*",
            "Requests refused: 1 0*",
            "First refusal at request: 3 none*",
            "Hosts left empty: 1* 0",
            // The nodes are 0, 0 and 50% full, and 100, 0 and 100%.
            "Unevenness of nodes: 23.6%* 47.1%");
  }

  @Test
  void marksNoBestAmongEquals() {
    Outcome outcome = comparison.outcomes().get(0);

    assertThat(new Comparison(workload, List.of(outcome, outcome)).figures().rows())
        .flatMap(Figures.Row::cells)
        .noneMatch(Figures.Cell::best);
  }

  @Test
  void theMapShadesEachNodeByEachResource() {
    // Fullest, memory, vcores and GPUs: 5 is full, and 6 is a resource that the node lacks.
    assertThat(new NodeMap(comparison).toHtml())
        .contains("<i class='a5 b5 c2 d6' title='a:1\n100% of 4 GB\n50% of 4 vcores'>")
        .contains("<i class='a0 b0 c0 d6' title='a:2\n")
        .contains("<i class='a2 b2 c1 d0'");
  }

  @Test
  void theMapShowsEveryNodeHoweverManySizesThereAre() {
    List<Node> nodes =
        IntStream.rangeClosed(1, 40).mapToObj(i -> new Node("n", Size.of(4096, i))).toList();
    Workload varied = new Workload(nodes, workload.requests().subList(0, 1));
    Outcome outcome = new Outcome(Scheme.STOCK, varied, new int[] {39});

    String map = new NodeMap(new Comparison(varied, List.of(outcome))).toHtml();

    assertThat(StringUtils.countMatches(map, "title='n\n")).isEqualTo(40);
    assertThat(map).contains("29 other sizes");
  }

  @Test
  void namesStayTextAndThePageLoadsNothing() {
    String page = new SimulationReport(comparison).toHtml(List.of(MARKUP));

    // The node under two schemes, the refused request, and the note.
    assertThat(StringUtils.countMatches(page, "&apos;&quot;&gt;&lt;script&gt;${map}%s"))
        .isEqualTo(4);
    assertThat(page).doesNotContain("<script", "src=", "href=", "url(", "@import");
    assertThat(StringUtils.countMatches(page, "<svg")).isEqualTo(4);
  }

  private static String text(Figures.Row row) {
    return row.cells().stream()
        .map(cell -> cell.text() + (cell.best() ? "*" : ""))
        .collect(joining(" ", row.label() + ": ", ""));
  }
}

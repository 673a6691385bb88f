package io.heddle.tools.report;

import static io.heddle.tools.report.Words.html;

import io.heddle.tools.replay.Outcome;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The map of node usage: a square for each node under each scheme, in rows by node size.
 *
 * <p>A square has a class for each view, such as {@code b3} for the third shade in the second view.
 * Radio buttons pick the view through CSS, so the page needs no script.
 */
final class NodeMap {
  private static final int MOST_ROWS = 12;
  private static final int FULL_SHADE = 5;

  /** Empty, four quarters, full, and a node that lacks the resource. */
  private static final List<Shade> SHADES =
      List.of(
          new Shade("empty", "#fff"),
          new Shade("up to 25%", "#cfe6f5"),
          new Shade("up to 50%", "#8cc2e6"),
          new Shade("up to 75%", "#3f93cc"),
          new Shade("under 100%", "#11609c"),
          new Shade("full", "#0a2c4d"),
          new Shade("has none", "#e8e0d2"));

  private record Shade(String label, String colour) {}

  private record Group(String label, List<Integer> members) {}

  private final Comparison comparison;
  private final List<Node> nodes;
  private final List<String> types;

  NodeMap(Comparison comparison) {
    this.comparison = comparison;
    this.nodes = comparison.workload().nodes();
    this.types = comparison.workload().types();
  }

  String css() {
    int side = nodes.size() <= 120 ? 20 : nodes.size() <= 500 ? 14 : nodes.size() <= 3000 ? 9 : 5;
    StringBuilder css = new StringBuilder(".map i{width:%1$spx;height:%1$spx}\n".formatted(side));
    for (int shade = 0; shade < SHADES.size(); shade++) {
      css.append(".key .s").append(shade);
      for (int view = 0; view <= types.size(); view++) {
        css.append(",#view%s:checked~.scroll .%s%s".formatted(view, letter(view), shade));
      }
      css.append("{background:").append(SHADES.get(shade).colour()).append("}\n");
    }
    return css.toString();
  }

  String toHtml() {
    StringBuilder page = new StringBuilder();
    for (int view = 0; view <= types.size(); view++) {
      page.append(
          "<input type='radio' name='view' id='view%1$s'%2$s><label for='view%1$s'>%3$s</label>\n"
              .formatted(
                  view,
                  view == 0 ? " checked" : "",
                  view == 0 ? "Fullest resource" : html(Words.type(types.get(view - 1)))));
    }
    page.append("<p class='key'>");
    for (int shade = 0; shade < SHADES.size(); shade++) {
      page.append("<span><i class='s%s'></i>%s</span>".formatted(shade, SHADES.get(shade).label()));
    }
    page.append("</p>\n<div class='scroll'><table class='map'><tr><th>Nodes</th>");
    comparison
        .schemeNames()
        .forEach(name -> page.append("<th>").append(html(name)).append("</th>"));
    page.append("</tr>\n");
    List<List<Size>> usage = comparison.outcomes().stream().map(Outcome::usedByNode).toList();
    for (Group group : groups()) {
      page.append(
          "<tr><th>%s<small>%s</small></th>"
              .formatted(Words.count(group.members().size(), "node"), html(group.label())));
      for (List<Size> used : usage) {
        page.append("<td><div>");
        group.members().forEach(i -> page.append(square(nodes.get(i), used.get(i))));
        page.append("</div></td>\n");
      }
      page.append("</tr>\n");
    }
    return page.append("</table></div>\n").toString();
  }

  /** Returns the nodes by size, the commonest first and the rarest together at the end. */
  private List<Group> groups() {
    Map<Size, List<Integer>> bySize = new LinkedHashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      bySize.computeIfAbsent(nodes.get(i).size(), size -> new ArrayList<>()).add(i);
    }
    List<Group> groups = new ArrayList<>();
    bySize.forEach((size, members) -> groups.add(new Group(Words.size(size, types), members)));
    groups.sort(Comparator.comparingInt(group -> -group.members().size()));
    if (groups.size() > MOST_ROWS) {
      List<Group> rare = groups.subList(MOST_ROWS - 1, groups.size());
      Group rest =
          new Group(
              Words.count(rare.size(), "other size"),
              rare.stream().flatMap(group -> group.members().stream()).toList());
      rare.clear();
      groups.add(rest);
    }
    return groups;
  }

  private String square(Node node, Size used) {
    Size total = node.size();
    StringBuilder classes = new StringBuilder();
    classes.append(letter(0)).append(shade(Comparison.fullest(used, total)));
    for (int i = 0; i < types.size(); i++) {
      String type = types.get(i);
      int shade =
          total.get(type) == 0 ? SHADES.size() - 1 : shade(Comparison.percent(used, total, type));
      classes.append(' ').append(letter(i + 1)).append(shade);
    }
    String amounts =
        types.stream()
            .filter(type -> total.get(type) > 0)
            .map(
                type ->
                    Math.round(Comparison.percent(used, total, type))
                        + "% of "
                        + Words.amount(type, total.get(type)))
            .collect(Collectors.joining("\n"));
    return "<i class='%s' title='%s'></i>".formatted(classes, html(node.name() + "\n" + amounts));
  }

  private static int shade(double percent) {
    return percent >= 100 ? FULL_SHADE : (int) Math.ceil(percent / 25);
  }

  private static char letter(int view) {
    return (char) ('a' + view);
  }
}

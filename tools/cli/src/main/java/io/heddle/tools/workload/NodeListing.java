package io.heddle.tools.workload;

import static io.heddle.tools.workload.BadInputException.quote;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of {@code yarn node -list -showDetails}. */
final class NodeListing {
  private static final Pattern HEADER = Pattern.compile("(?i)Node-Id\\h++Node-State");
  private static final Pattern TOTAL = Pattern.compile("\\s*+Total Nodes:\\s*(\\d{1,9})\\s*");
  private static final Pattern NODE =
      Pattern.compile("\\s*+((\\S+):\\d++)\\s++([A-Z]++)\\s++\\S++\\s++\\d++\\s*");
  private static final Pattern SIZE =
      Pattern.compile("\\s*+Configured Resources\\s*:\\s*" + PrintedResource.PATTERN + "\\s*");
  private static final Pattern LABELS = Pattern.compile("\\s*+Node-Labels\\s*:\\s*\\S.*");

  private NodeListing() {}

  static boolean isOne(String text) {
    return HEADER.matcher(text).find();
  }

  static List<Node> read(Path file, String text, ReportedNodes nodes, Consumer<String> notes)
      throws BadInputException {
    List<String> lines = text.lines().toList();
    int announced = 0;
    int listed = 0;
    for (int i = 0; i < lines.size(); i++) {
      Matcher total = TOTAL.matcher(lines.get(i));
      announced += total.matches() ? Integer.parseInt(total.group(1)) : 0;
      Matcher node = NODE.matcher(lines.get(i));
      if (!node.matches()) {
        continue;
      }
      listed++;
      Size size = null;
      boolean labelled = false;
      for (int at = i + 1; at < lines.size() && !NODE.matcher(lines.get(at)).matches(); at++) {
        Matcher configured = SIZE.matcher(lines.get(at));
        if (configured.matches()) {
          size = PrintedResource.parse(configured.group(1), file, at + 1L);
        }
        labelled |= LABELS.matcher(lines.get(at)).matches();
      }
      if (nodes.isRunning(i + 1L, node.group(1), node.group(3))) {
        if (size == null) {
          throw new BadInputException(
              file,
              i + 1L,
              "the node " + quote(node.group(1)) + " has no size; list it with -showDetails");
        }
        nodes.add(i + 1L, new Node(node.group(1), node.group(2), size), labelled);
      }
    }
    if (listed < announced) {
      throw new BadInputException(
          file,
          "it announces %d nodes and lists %d; was it cut short?".formatted(announced, listed));
    }
    return nodes.all("the output of yarn node -list -showDetails", notes);
  }
}

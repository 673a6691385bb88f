package io.heddle.tools.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Reads nodes and requests. The formats and limits are those of docs/simulate.md. */
public final class InputFiles {
  private static final Pattern JSON_START = Pattern.compile("\\s*(\\{|\\[\\s*\\{)");
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private InputFiles() {}

  /**
   * Reads nodes from CSV, the saved JSON of a ResourceManager's /ws/v1/cluster/nodes, or the output
   * of {@code yarn node -list -showDetails}.
   *
   * @param notes is told of whatever in the file was left out
   */
  public static List<Node> nodes(Path file, Consumer<String> notes) throws BadInputException {
    return nodes(file, new ReportedNodes(file, /* keepLabelled= */ true), notes);
  }

  /** Likewise, but leaves out the nodes for which the file gives a label. */
  public static List<Node> unlabelledNodes(Path file, Consumer<String> notes)
      throws BadInputException {
    return nodes(file, new ReportedNodes(file, /* keepLabelled= */ false), notes);
  }

  private static List<Node> nodes(Path file, ReportedNodes reported, Consumer<String> notes)
      throws BadInputException {
    String text = read(file);
    if (text.stripLeading().startsWith("<")) {
      throw new BadInputException(
          file, "this is XML or HTML; save the nodes with curl -H 'Accept: application/json'");
    }
    if (JSON_START.matcher(text).lookingAt()
        || (!text.isBlank() && file.toString().endsWith(".json"))) {
      return new NodesJson(file, reported).read(text, notes);
    }
    if (NodeListing.isOne(text)) {
      return NodeListing.read(file, text, reported, notes);
    }
    List<Node> nodes = new ArrayList<>();
    Map<String, Integer> lastNumbers = new HashMap<>();
    Set<String> taken = new HashSet<>();
    SizeTable table = new SizeTable(file, text, SizeTable.Kind.NODES);
    List<SizeTable.Row> rows = table.read(notes);
    Prices prices = new Prices(table, rows);
    for (SizeTable.Row row : rows) {
      OptionalDouble price = prices.of(row.line());
      // Every node of a table is a host of its own, so equal names get a number.
      for (int i = 0; i < row.count(); i++) {
        String name;
        do {
          int number = lastNumbers.merge(row.name(), 1, Integer::sum);
          name = number == 1 && row.count() == 1 ? row.name() : row.name() + "-" + number;
        } while (!taken.add(name));
        nodes.add(new Node(name, name, row.size(), price));
      }
    }
    return List.copyOf(nodes);
  }

  /**
   * Reads requests from CSV, in the file's order and with each row repeated by its count.
   *
   * @param notes is told of whatever in the file was left out
   */
  public static List<Request> requests(Path file, Consumer<String> notes) throws BadInputException {
    String text = read(file);
    if (JSON_START.matcher(text).lookingAt()) {
      throw new BadInputException(file, "this is JSON, and requests are read from CSV only");
    }
    List<Request> requests = new ArrayList<>();
    for (SizeTable.Row row : new SizeTable(file, text, SizeTable.Kind.REQUESTS).read(notes)) {
      requests.addAll(Collections.nCopies(row.count(), new Request(row.name(), row.size())));
    }
    return List.copyOf(requests);
  }

  private static String read(Path file) throws BadInputException {
    try (InputStream in = Files.newInputStream(file)) {
      return text(file, in);
    } catch (IOException e) {
      throw BadInputException.unreadable(file, e);
    }
  }

  static String text(Path file, InputStream in) throws IOException {
    int limit = Limits.FILE_MIB << 20;
    // Not the file's size, which a pipe does not have.
    byte[] bytes = in.readNBytes(limit + 1);
    if (bytes.length > limit) {
      throw new BadInputException(file, "larger than the limit of " + Limits.FILE_MIB + " MiB");
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    try {
      return UTF_8.newDecoder().decode(buffer).toString().replace(BYTE_ORDER_MARK, "");
    } catch (CharacterCodingException e) {
      long line = new String(bytes, 0, buffer.position() + 1, UTF_8).lines().count();
      throw new BadInputException(file, line, "not UTF-8 text; save the file as UTF-8");
    }
  }
}

package io.heddle.tools.workload;

import static io.heddle.tools.workload.BadInputException.quote;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads the saved answer of a ResourceManager's /ws/v1/cluster/nodes, or the list of nodes cut out
 * of it. It takes one node at a time, since most of a large file is of no interest.
 */
final class NodesJson {
  private static final List<String> WRAPPERS = List.of("nodes", "node");

  /** The ends of Jackson's messages that speak to a programmer. */
  private static final String PARSER_DETAIL =
      "(?s)( ?\\(\\w[^(]*\\[Source|: enable | \\(not recognized as).*";

  private static final int DEEPEST = 32;

  private final Path file;
  private final ReportedNodes nodes;
  private long line = 1;

  NodesJson(Path file, ReportedNodes nodes) {
    this.file = file;
    this.nodes = nodes;
  }

  List<Node> read(String text, Consumer<String> notes) throws BadInputException {
    ObjectMapper mapper = new ObjectMapper();
    try (JsonParser parser = mapper.createParser(text)) {
      refuseDeepNesting(mapper, text);
      if (moveToList(parser)) {
        readList(parser);
      }
    } catch (BadInputException e) {
      throw e;
    } catch (JsonProcessingException e) {
      line = e.getLocation() == null ? line : e.getLocation().getLineNr();
      throw bad("not valid JSON: " + e.getOriginalMessage().replaceAll(PARSER_DETAIL, ""));
    } catch (IOException e) {
      throw bad("not valid JSON: " + e.getMessage());
    }
    return nodes.all("the JSON of /ws/v1/cluster/nodes, {\"nodes\":{\"node\":[...]}}", notes);
  }

  /** Jackson builds trees by recursion. This pass also finds a file that was cut short. */
  private void refuseDeepNesting(ObjectMapper mapper, String text) throws IOException {
    try (JsonParser parser = mapper.createParser(text)) {
      int depth = 0;
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        line = parser.getCurrentLocation().getLineNr();
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        if (depth > DEEPEST) {
          throw bad("nested deeper than the limit of " + DEEPEST + " levels");
        }
        if (depth == 0 && parser.nextToken() != null) {
          throw bad("a second JSON document follows the first; keep one");
        }
      }
    }
  }

  private static boolean moveToList(JsonParser parser) throws IOException {
    JsonToken token = parser.nextToken();
    while (token == JsonToken.START_OBJECT) {
      while (parser.nextToken() == JsonToken.FIELD_NAME && !WRAPPERS.contains(parser.getText())) {
        parser.nextToken();
        parser.skipChildren();
      }
      token = parser.currentToken() == JsonToken.FIELD_NAME ? parser.nextToken() : null;
      if (token == JsonToken.START_OBJECT && "node".equals(parser.currentName())) {
        return true;
      }
    }
    return token == JsonToken.START_ARRAY;
  }

  /** Reads a list, or the one node that Hadoop may write in place of a list of one. */
  private void readList(JsonParser parser) throws IOException {
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      readNode(parser);
      return;
    }
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      readNode(parser);
    }
  }

  private void readNode(JsonParser parser) throws IOException {
    line = parser.getTokenLocation().getLineNr();
    JsonNode json = parser.readValueAsTree();
    String id = json == null ? "" : json.path("id").asText("");
    if (json == null || id.isEmpty()) {
      throw bad("a node has no \"id\"");
    }
    String state = json.path("state").asText("RUNNING").strip().toUpperCase(Locale.ROOT);
    if (nodes.isRunning(line, id, state)) {
      Node node = new Node(id, json.path("nodeHostName").asText(id), size(json, id));
      nodes.add(line, node, !listOf(json.path("nodeLabels")).isEmpty());
    }
  }

  private Size size(JsonNode node, String id) throws BadInputException {
    if (!node.hasNonNull("totalResource")) {
      throw bad(
          "the node "
              + quote(id)
              + " has no \"totalResource\"; for a Hadoop before 3.3.3, give a CSV");
    }
    Size size = new Size(amounts(node.path("totalResource"), id));
    for (String type : size.amounts().keySet()) {
      long max = Limits.amountOf(type);
      if (size.get(type) < 0 || size.get(type) > max) {
        throw bad(type + " of the node " + quote(id) + " is not from 0 to " + Numbers.format(max));
      }
    }
    return size;
  }

  private Map<String, Long> amounts(JsonNode resource, String id) throws BadInputException {
    Map<String, Long> amounts = new HashMap<>();
    amounts.put(Size.MEMORY, number(resource, "memory", id));
    amounts.put(Size.VCORES, number(resource, "vCores", id));
    for (JsonNode entry :
        listOf(resource.path("resourceInformations").path("resourceInformation"))) {
      String type = Columns.canonical(entry.path("name").asText(""));
      if (!Columns.isTypeName(type)) {
        throw bad(quote(type) + " of the node " + quote(id) + " cannot name a resource type");
      }
      if (!type.equals(Size.MEMORY) && !type.equals(Size.VCORES)) {
        amounts.put(type, number(entry, "value", id));
      }
    }
    return amounts;
  }

  private static List<JsonNode> listOf(JsonNode json) {
    List<JsonNode> items = new ArrayList<>();
    if (json.isArray()) {
      json.forEach(items::add);
    } else if (!json.isMissingNode() && !json.isNull()) {
      items.add(json);
    }
    return items;
  }

  private long number(JsonNode parent, String field, String id) throws BadInputException {
    if (!parent.hasNonNull(field)) {
      throw bad("the node " + quote(id) + " has no \"" + field + "\"");
    }
    JsonNode value = parent.path(field);
    String text = value.isValueNode() ? value.asText().strip() : value.toString();
    if (!text.matches("-?\\d{1,18}(\\.0)?")) {
      throw bad(
          field + " of the node " + quote(id) + " is " + quote(text) + ", not a whole number");
    }
    return Long.parseLong(text.replace(".0", ""));
  }

  private BadInputException bad(String cause) {
    return new BadInputException(file, line, cause);
  }
}

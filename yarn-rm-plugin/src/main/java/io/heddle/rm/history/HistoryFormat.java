package io.heddle.rm.history;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the lines: {@code heddle-history 1 job {...}} and {@code heddle-history 1 asks
 * {...}}, each with JSON in ASCII. Later releases must go on reading format 1. They may add fields
 * and kinds of line to it, which a reader skips.
 */
@InterfaceAudience.Private
public final class HistoryFormat {
  public static final String MARK = "heddle-history";
  private static final int VERSION = 1;

  /** Any space will do: mail and wikis put in non-breaking ones, in one encoding or another. */
  private static final String SPACE = "[\\h\\uFFFD]++";

  private static final Pattern START = Pattern.compile(MARK + "(?:" + SPACE + "|$)");

  /** Wider than {@link #START}, since the log may be read in another character set. */
  private static final Pattern LIKE_START = Pattern.compile(MARK + "(?![!-~])");

  private static final Pattern HEAD =
      Pattern.compile("(\\d{1,9})" + SPACE + "(\\w++)" + SPACE + "(?=\\{)");
  private static final Pattern LEVEL =
      Pattern.compile("\\b(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\\b");

  /** What follows the level in another logger's line: its name, a separator, and its own words. */
  private static final Pattern QUOTING = Pattern.compile("\\P{L}*+.*?(?::|\\h-)\\h\\P{L}*+\\p{L}");

  /** A job's diagnostics may hold other JSON with a partition, such as Kafka's. */
  private static final Pattern END_OF_ASK = Pattern.compile("\"priority\":-?\\d++,\"partition\":");

  private static final int LONGEST_PREFIX = 400;
  private static final String DAMAGED = "the history line is cut short or damaged";
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private HistoryFormat() {}

  public static String write(JobLine line) {
    ObjectNode json = JSON.createObjectNode();
    json.put("id", line.job.id).put("state", line.state);
    json.put("user", line.job.user).put("queue", line.queue);
    json.put("name", line.job.name).put("type", line.job.type);
    line.job.tags.forEach(json.putArray("tags")::add);
    json.put("submittedAt", line.job.submittedAt).put("since", line.since).put("at", line.at);
    put(json.put("attempts", line.attempts), line.totals);
    ObjectNode waited = json.putObject("waitedSeconds");
    line.waitedSeconds.forEach((cause, seconds) -> put(waited, cause, seconds));
    ObjectNode preempted = json.putObject("preempted");
    preempted.put("containers", line.preempted.containers).put("masters", line.preempted.masters);
    put(preempted, "mbSeconds", line.preempted.mbSeconds);
    ArrayNode sizes = json.putArray("sizes");
    for (SizeUse use : line.sizes) {
      ObjectNode one = put(sizes.addObject().put("role", use.role.key()), use.size);
      put(one.put("containers", use.containers).put("outOfMemory", use.outOfMemory), use.totals);
      if (use.totals.isMeasured()) {
        put(one.put("peakMb", use.peakMb), "peakCpus", use.peakCpus);
      }
    }
    ArrayNode inherited = json.putArray("inherited");
    line.inherited.forEach(
        group -> put(inherited.addObject(), group.size).put("startedAt", group.startedAt));
    return text("job", json);
  }

  public static String write(AskLine line) {
    ObjectNode json = JSON.createObjectNode();
    json.put("id", line.id()).put("at", line.at).put("leftOut", line.leftOut);
    ArrayNode asks = json.putArray("asks");
    for (Asked ask : line.asks) {
      put(asks.addObject().put("at", ask.at).put("role", ask.role.key()), ask.size)
          .put("count", ask.count)
          .put("priority", ask.priority)
          .put("partition", ask.partition);
    }
    return text("asks", json);
  }

  private static String text(String kind, ObjectNode json) {
    try {
      return MARK + " " + VERSION + " " + kind + " " + JSON.writeValueAsString(json);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The text, with {@code heddle_history} wherever a reader could find a history line's start. */
  public static String withoutMark(String text) {
    return text.contains(MARK) ? LIKE_START.matcher(text).replaceAll("heddle_history") : text;
  }

  private static ObjectNode put(ObjectNode json, Size size) {
    return json.put("mb", size.mb).put("vcores", size.vcores).put("gpus", size.gpus);
  }

  /** Use that is unknown is left out. */
  private static void put(ObjectNode json, Totals totals) {
    put(json, "allocatedMbSeconds", totals.allocatedMbSeconds);
    put(json, "allocatedVcoreSeconds", totals.allocatedVcoreSeconds);
    put(json, "allocatedGpuSeconds", totals.allocatedGpuSeconds);
    if (totals.isMeasured()) {
      put(json, "measuredMbSeconds", totals.measuredMbSeconds);
      put(json, "measuredVcoreSeconds", totals.measuredVcoreSeconds);
      put(json, "usedMbSeconds", totals.usedMbSeconds);
      put(json, "usedCpuSeconds", totals.usedCpuSeconds);
    }
  }

  private static void put(ObjectNode json, String field, double amount) {
    double rounded = Math.rint(amount * 1000) / 1000;
    if (rounded == Math.rint(rounded)) {
      json.put(field, (long) rounded);
    } else {
      json.put(field, BigDecimal.valueOf(rounded));
    }
  }

  /**
   * Reads a line of a log, with whatever its layout put before the message. Null if it has nothing
   * of a history line, or is of a kind that came later.
   *
   * @throws IllegalArgumentException if it is damaged, of a later format, or within the message of
   *     another logger
   */
  public static @Nullable HistoryLine read(String logLine) {
    Matcher start = logLine.contains(MARK) ? START.matcher(logLine) : null;
    if (start == null || !start.find()) {
      if (logLine.contains("\"allocatedMbSeconds\":")
          || (logLine.contains(",\"partition\":") && END_OF_ASK.matcher(logLine).find())) {
        throw new IllegalArgumentException(DAMAGED);
      }
      return null;
    }
    Matcher head = HEAD.matcher(logLine).region(start.end(), logLine.length());
    boolean whole = head.lookingAt();
    if (isQuoted(logLine.substring(0, start.start()))) {
      if (whole) {
        throw new IllegalArgumentException("the history line stands in another logger's message");
      }
      return null;
    } else if (!whole) {
      throw new IllegalArgumentException(DAMAGED);
    } else if (Integer.parseInt(head.group(1)) != VERSION) {
      throw new IllegalArgumentException(
          "the history line has format " + head.group(1) + ", which needs a later Heddle");
    }
    JsonNode json;
    try {
      json = JSON.readTree(logLine.substring(head.end()));
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(DAMAGED, e);
    }
    String kind = head.group(2);
    return kind.equals("job") ? job(json) : kind.equals("asks") ? asks(json) : null;
  }

  private static boolean isQuoted(String prefix) {
    Matcher level = LEVEL.matcher(prefix);
    return level.find()
        && (prefix.length() - level.end() > LONGEST_PREFIX
            || QUOTING.matcher(prefix.substring(level.end())).lookingAt());
  }

  private static JobLine job(JsonNode json) {
    Map<String, Double> waited = new LinkedHashMap<>();
    JsonNode causes = field(json, "waitedSeconds", JsonNode::isObject);
    causes.fieldNames().forEachRemaining(cause -> waited.put(cause, amount(causes, cause)));
    JsonNode preempted = field(json, "preempted", JsonNode::isObject);
    return new JobLine(
        new Job(
            string(json, "id"),
            string(json, "user"),
            string(json, "name"),
            string(json, "type"),
            list(json, "tags", JsonNode::asText),
            whole(json, "submittedAt")),
        string(json, "queue"),
        string(json, "state"),
        whole(json, "since"),
        whole(json, "at"),
        field(json, "attempts", JsonNode::isInt).intValue(),
        totals(json),
        list(json, "sizes", HistoryFormat::sizeUse),
        waited,
        new Preempted(
            whole(preempted, "containers"),
            whole(preempted, "masters"),
            amount(preempted, "mbSeconds")),
        list(json, "inherited", one -> new Inherited(size(one), whole(one, "startedAt"))));
  }

  private static SizeUse sizeUse(JsonNode json) {
    Totals totals = totals(json);
    return new SizeUse(
        role(json),
        size(json),
        whole(json, "containers"),
        whole(json, "outOfMemory"),
        totals,
        totals.isMeasured() ? whole(json, "peakMb") : 0,
        totals.isMeasured() ? amount(json, "peakCpus") : 0);
  }

  private static AskLine asks(JsonNode json) {
    return new AskLine(
        string(json, "id"),
        whole(json, "at"),
        list(
            json,
            "asks",
            one ->
                new Asked(
                    whole(one, "at"),
                    role(one),
                    size(one),
                    field(one, "count", JsonNode::isIntegralNumber).longValue(),
                    field(one, "priority", JsonNode::isInt).intValue(),
                    string(one, "partition"))),
        whole(json, "leftOut"));
  }

  private static Totals totals(JsonNode json) {
    boolean measured = json.has("measuredMbSeconds");
    return new Totals(
        amount(json, "allocatedMbSeconds"),
        amount(json, "allocatedVcoreSeconds"),
        amount(json, "allocatedGpuSeconds"),
        measured ? amount(json, "measuredMbSeconds") : 0,
        measured ? amount(json, "measuredVcoreSeconds") : 0,
        measured ? amount(json, "usedMbSeconds") : 0,
        measured ? amount(json, "usedCpuSeconds") : 0);
  }

  private static Size size(JsonNode json) {
    return new Size(whole(json, "mb"), whole(json, "vcores"), whole(json, "gpus"));
  }

  private static Role role(JsonNode json) {
    String key = string(json, "role");
    return Stream.of(Role.values())
        .filter(one -> one.key().equals(key))
        .findAny()
        .orElse(Role.TASK);
  }

  private static <T> List<T> list(JsonNode json, String name, Function<JsonNode, T> read) {
    List<T> items = new ArrayList<>();
    field(json, name, JsonNode::isArray).forEach(item -> items.add(read.apply(item)));
    return items;
  }

  private static String string(JsonNode json, String name) {
    return field(json, name, JsonNode::isTextual).textValue();
  }

  private static long whole(JsonNode json, String name) {
    return field(
            json,
            name,
            one -> one.isIntegralNumber() && one.canConvertToLong() && one.longValue() >= 0)
        .longValue();
  }

  private static double amount(JsonNode json, String name) {
    return field(
            json,
            name,
            one -> one.isNumber() && one.doubleValue() >= 0 && one.doubleValue() <= Long.MAX_VALUE)
        .doubleValue();
  }

  private static JsonNode field(JsonNode json, String name, Predicate<JsonNode> isValid) {
    JsonNode value = json.path(name);
    if (!isValid.test(value)) {
      throw new IllegalArgumentException("the history line has no valid \"" + name + "\"");
    }
    return value;
  }
}

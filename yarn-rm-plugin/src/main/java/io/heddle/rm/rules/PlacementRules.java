package io.heddle.rm.rules;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.rm.api.NodeFilter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** The rules of one queue, or those that one job's tags add. Immutable. */
@InterfaceAudience.Private
public final class PlacementRules {
  /** What a rule's name follows, in a tag and after a queue's path. */
  public static final String PREFIX = "heddle.";

  public static final int NO_CAP = Integer.MAX_VALUE;

  private static final int LARGEST_GANG = 10_000;

  private static final Setting<Integer> MAX_PER_HOST = cap("max-per-host", "on a host");
  private static final Setting<Integer> MAX_PER_RACK = cap("max-per-rack", "in a rack");
  private static final Setting<AttributeTerms> REQUIRE =
      terms("nodes.require", "The only nodes for containers.");
  private static final Setting<AttributeTerms> PREFER =
      terms("nodes.prefer", "The first nodes for containers.");
  private static final Setting<AttributeTerms> AM_REQUIRE =
      terms("am.nodes.require", "The only nodes for the AM.");
  private static final Setting<AttributeTerms> AM_PREFER =
      terms("am.nodes.prefer", "The first nodes for the AM.");
  private static final Setting<Integer> GANG =
      Setting.integer(
          "gang",
          1,
          1,
          LARGEST_GANG,
          "How many of the first containers come together or not at all.");
  private static final Setting<Duration> GANG_TIMEOUT =
      Setting.duration(
          "gang.timeout",
          "10m",
          Duration.ofMillis(1),
          Duration.ofHours(24),
          "How long a gang may hold room without becoming whole.");

  public static final Setting<Optional<Boolean>> USE_LENT_ROOM =
      Setting.of(
          "use-lent-room",
          "none",
          "true, false or none",
          "Whether containers may run in lent room, from which they can be taken back.",
          text -> {
            Setting.require(Stream.of("true", "false", "none").anyMatch(text::equalsIgnoreCase));
            return text.equalsIgnoreCase("none")
                ? Optional.empty()
                : Optional.of(Boolean.valueOf(text));
          });

  /** Those that a queue may have. */
  public static final List<Setting<?>> OF_QUEUE =
      Collections.unmodifiableList(
          Arrays.asList(
              MAX_PER_HOST,
              MAX_PER_RACK,
              REQUIRE,
              PREFER,
              AM_REQUIRE,
              AM_PREFER,
              GANG_TIMEOUT,
              USE_LENT_ROOM));

  public static final List<Setting<?>> ALL =
      Collections.unmodifiableList(
          Stream.concat(OF_QUEUE.stream(), Stream.of(GANG)).collect(Collectors.toList()));

  public static final PlacementRules NONE =
      new PlacementRules(PREFIX, Collections.emptyMap(), new ArrayList<>());

  public final int maxPerHost;
  public final int maxPerRack;

  /** 1 if there is no gang. */
  public final int gang;

  private final @Nullable Duration gangTimeout;
  private final @Nullable Boolean lentRoom;
  private final AttributeTerms require;
  private final AttributeTerms prefer;
  private final AttributeTerms amRequire;
  private final AttributeTerms amPrefer;

  private PlacementRules(String prefix, Map<String, String> values, List<Problem> problems) {
    SettingsReader reader = new SettingsReader(prefix, values, problems);
    maxPerHost = reader.get(MAX_PER_HOST);
    maxPerRack = reader.get(MAX_PER_RACK);
    gang = reader.get(GANG);
    gangTimeout = values.containsKey(GANG_TIMEOUT.key()) ? reader.get(GANG_TIMEOUT) : null;
    lentRoom = reader.get(USE_LENT_ROOM).orElse(null);
    require = reader.get(REQUIRE);
    prefer = reader.get(PREFER);
    amRequire = reader.get(AM_REQUIRE);
    amPrefer = reader.get(AM_PREFER);
    reader.rejectUnknown(ALL);
  }

  /** The stricter of two, rule by rule. */
  private PlacementRules(PlacementRules one, PlacementRules other) {
    maxPerHost = Math.min(one.maxPerHost, other.maxPerHost);
    maxPerRack = Math.min(one.maxPerRack, other.maxPerRack);
    gang = Math.max(one.gang, other.gang);
    gangTimeout =
        Stream.of(one.gangTimeout, other.gangTimeout)
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder())
            .orElse(null);
    lentRoom =
        (one.lentRoom == null || Boolean.FALSE.equals(other.lentRoom))
            ? other.lentRoom
            : one.lentRoom;
    require = one.require.and(other.require);
    prefer = one.prefer.and(other.prefer);
    amRequire = one.amRequire.and(other.amRequire);
    amPrefer = one.amPrefer.and(other.amPrefer);
  }

  /**
   * Reads a queue's rules, and adds what is wrong with them to {@code problems}.
   *
   * @param prefix what the full keys start with
   * @param values by the rule's name
   */
  public static PlacementRules ofQueue(
      String prefix, Map<String, String> values, List<Problem> problems) {
    String gang = values.get(GANG.key());
    if (gang != null) {
      problems.add(new Problem(prefix + GANG.key(), gang, "is for a job's tag only"));
    }
    return new PlacementRules(prefix, values, problems);
  }

  /** Reads a job's tags. One that is bad is added to {@code problems}, and otherwise left out. */
  public static PlacementRules ofTags(Collection<String> tags, List<Problem> problems) {
    PlacementRules rules = NONE;
    for (String tag : tags) {
      String lower = tag.trim().toLowerCase(Locale.ROOT);
      if (!lower.startsWith(PREFIX)) {
        continue;
      }
      String[] parts = lower.substring(PREFIX.length()).split("\\s*=\\s*", 2);
      String value = parts.length < 2 ? "" : parts[1];
      int known = problems.size();
      PlacementRules one =
          new PlacementRules(PREFIX, Collections.singletonMap(parts[0], value), problems);
      if (problems.size() == known && value.isEmpty()) {
        problems.add(
            new Problem(
                PREFIX + parts[0],
                value,
                "needs a value: write " + PREFIX + parts[0] + "=<value>"));
      }
      rules = problems.size() == known ? rules.tightenedBy(one) : rules;
    }
    return rules;
  }

  /** The rule that a verdict's reason names, if any. */
  public static @Nullable String namedIn(String reason) {
    return ALL.stream()
        .map(Setting::key)
        .filter(rule -> reason.contains(" rule " + rule + " "))
        .findFirst()
        .orElse(null);
  }

  public PlacementRules tightenedBy(PlacementRules other) {
    return new PlacementRules(this, other);
  }

  public Duration gangTimeout() {
    return gangTimeout == null ? GANG_TIMEOUT.defaultValue() : gangTimeout;
  }

  /** Whether the queue or the job says so, and neither says no. A gang never borrows. */
  public boolean usesLentRoom() {
    return Boolean.TRUE.equals(lentRoom) && gang == 1;
  }

  /** The filters that refuse nodes. */
  public List<NodeFilter> demands(boolean ofQueue) {
    List<NodeFilter> filters = new ArrayList<>();
    if (!require.isEmpty() || !amRequire.isEmpty()) {
      filters.add(new AttributeRule(true, require, amRequire, ofQueue));
    }
    if (maxPerHost != NO_CAP || maxPerRack != NO_CAP) {
      filters.add(new ContainerCap(maxPerHost, maxPerRack));
    }
    return filters;
  }

  /** The filter that avoids nodes, if there is one. */
  public @Nullable NodeFilter preference(boolean ofQueue) {
    return prefer.isEmpty() && amPrefer.isEmpty()
        ? null
        : new AttributeRule(false, prefer, amPrefer, ofQueue);
  }

  /** The node attributes that these rules read. */
  public Set<String> attributes() {
    return require.and(prefer).and(amRequire).and(amPrefer).names();
  }

  private static Setting<Integer> cap(String name, String where) {
    return Setting.of(
        name,
        "none",
        "none, or a whole number from 1",
        "The most containers that one application has " + where + ".",
        text -> {
          int cap = text.equalsIgnoreCase("none") ? NO_CAP : Integer.parseInt(text);
          Setting.require(cap >= 1);
          return cap;
        });
  }

  private static Setting<AttributeTerms> terms(String name, String description) {
    return Setting.of(name, "none", AttributeTerms.ALLOWED, description, AttributeTerms::parse);
  }
}

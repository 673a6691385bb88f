package io.heddle.am.internal.model;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.jspecify.annotations.Nullable;

/**
 * The RM's refusal of a whole heartbeat because of one ask. Only its words tell which ask that was,
 * so this is the one place that knows them.
 */
@InterfaceAudience.Private
public final class Refusal {
  private static final Pattern SIZE = Pattern.compile("Requested resource=<([^>]*)>");
  private static final Pattern MAXIMUM = Pattern.compile("maximum allowed allocation=<([^>]*)>");
  private static final Pattern AMOUNT = Pattern.compile("([^ :]+): ?(\\d+)([A-Za-z]*)");
  private static final Pattern NONE_IN_QUEUE =
      Pattern.compile("invalidResources=\\[name: ([^,]+),");
  private static final Pattern DEVICE =
      Pattern.compile("opportunistic container cannot hold ([^,]+),");
  private static final Pattern LABEL =
      Pattern.compile("(?:of resource request=|do not contain , label= )([\\w-]+)");
  private static final String NO_LABELS = "node label not enabled";

  /** The first line of the RM's message. */
  public final String text;

  private final String message;

  private Refusal(String message) {
    this.message = message;
    this.text = message.split("\\R", 2)[0];
  }

  /** Returns what the RM said, or null if the failure is not its answer. */
  public static @Nullable Refusal in(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof YarnException && cause.getMessage() != null) {
        return new Refusal(cause.getMessage());
      }
    }
    return null;
  }

  /** Returns whether the ask was above the maximum allocation, which moves with the nodes. */
  public boolean isAboutSize() {
    return SIZE.matcher(message).find();
  }

  /** Returns the maximum allocation that the RM names, in the types that this process knows. */
  public @Nullable Resource maximum() {
    String amounts = find(MAXIMUM);
    if (amounts == null) {
      return null;
    }
    Resource maximum = Resource.newInstance(0, 0);
    Matcher amount = AMOUNT.matcher(amounts);
    while (amount.find()) {
      String name = amount.group(1);
      long value = Long.parseLong(amount.group(2));
      if (name.equals("memory")) {
        maximum.setMemorySize(value);
      } else if (name.equals("vCores")) {
        maximum.setVirtualCores((int) value);
      } else {
        for (ResourceInformation type : maximum.getResources()) {
          if (type.getName().equals(name)) {
            type.setValue(UnitsConversionUtil.convert(amount.group(3), type.getUnits(), value));
          }
        }
      }
    }
    return maximum;
  }

  /** Returns whether the RM would say this of a group's asks, which carry the given label. */
  public boolean concerns(GroupRules rules, String label) {
    String size = find(SIZE);
    if (size != null) {
      return amountsIn(size).equals(amountsIn(rules.resource.toString().replaceAll("[<>]", "")));
    }
    return (rules.isOpportunistic() && holds(rules, find(DEVICE)))
        || holds(rules, find(NONE_IN_QUEUE))
        || (!label.isEmpty() && (label.equals(find(LABEL)) || message.contains(NO_LABELS)));
  }

  private @Nullable String find(Pattern pattern) {
    Matcher matcher = pattern.matcher(message);
    return matcher.find() ? matcher.group(1) : null;
  }

  private static Set<String> amountsIn(String size) {
    return new HashSet<>(Arrays.asList(size.split(", ")));
  }

  private static boolean holds(GroupRules rules, @Nullable String type) {
    return Stream.of(rules.resource.getResources())
        .anyMatch(amount -> amount.getName().equals(type) && amount.getValue() > 0);
  }
}

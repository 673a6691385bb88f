package io.heddle.workbench.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ADDRESS;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_ADMIN_USER_ENV;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER_ADDRESS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Checks whom ApplicationMasters dial. A NodeManager's proxy swaps their tokens, so they must dial
 * the proxy where there is one, and daemons must go on dialling the ResourceManager. One file can
 * say both, with an address that yields to a variable which the NodeManager gives its containers.
 */
final class ProxyRules {
  private static final String VARIABLE = "YARN_AM_SCHEDULER";
  private static final Pattern YIELDING = Pattern.compile("\\$\\{env\\.(\\w+):?-.*}");
  private static final String INVALID_TOKEN =
      "One that still dials the ResourceManager fails with InvalidToken.";

  private final Keys site;
  private final String port;

  /** The variables that the NodeManager sets for containers. */
  private final Map<String, String> environment = new HashMap<>();

  ProxyRules(Keys site) {
    this.site = site;
    this.port = StringUtils.substringAfterLast(site.trimmed(AMRM_PROXY_ADDRESS), ":");
    for (String pair : site.conf().getTrimmedStrings(NM_ADMIN_USER_ENV)) {
      environment.put(
          StringUtils.substringBefore(pair, "="), StringUtils.substringAfter(pair, "="));
    }
    environment.putAll(site.conf().getPropsWithPrefix(NM_ADMIN_USER_ENV + "."));
  }

  /** For a NodeManager with the proxy and the interceptor on. */
  void checkAmsDialTheProxy() {
    List<String> unaware = new ArrayList<>();
    for (String key : addressKeys()) {
      String variable = variableOf(key);
      if (!variable.isEmpty()) {
        checkPointsAtProxy(variable);
      } else if (site.raw(key).contains("NM_HOST") || site.trimmed(key).endsWith(":" + port)) {
        site.error(
            key,
            "It points at the NodeManager's proxy, for daemons too.",
            "The proxy cannot reach the ResourceManager.",
            cure(List.of(key)));
      } else {
        unaware.add(key);
      }
    }
    site.warn(
        AMRM_PROXY_ENABLED,
        "With the proxy on, a NodeManager swaps the token of every ApplicationMaster that it starts.",
        INVALID_TOKEN,
        unaware.isEmpty()
            ? "This file sends them to the proxy. Give every client the same "
                + RM_SCHEDULER_ADDRESS
                + " first, and see that no job overrides it."
            : cure(unaware));
  }

  /** For a proxy without Heddle's interceptor, as a roll-back leaves it for a while. */
  void checkVariablesAreSet() {
    addressKeys().stream()
        .map(this::variableOf)
        .filter(variable -> !variable.isEmpty())
        .forEach(this::checkPointsAtProxy);
  }

  /** For a NodeManager whose proxy is off. */
  void checkAmsDialTheResourceManager() {
    for (String key : addressKeys()) {
      String variable = variableOf(key);
      if (environment.getOrDefault(variable, "").trim().endsWith(":" + port)) {
        site.error(
            keyOf(variable),
            "It sends ApplicationMasters to the NodeManager's proxy, which is off.",
            "They cannot register, and their applications fail.",
            "Remove it, or set " + AMRM_PROXY_ENABLED + " to true.");
      }
    }
  }

  private void checkPointsAtProxy(String variable) {
    String value = environment.getOrDefault(variable, "").trim();
    String fix = "Set " + variable + " to {{NM_HOST}}:" + port + " under this key.";
    if (value.isEmpty()) {
      site.error(
          keyOf(variable),
          "The proxy is on, but ApplicationMasters are not told its address.",
          INVALID_TOKEN,
          fix);
    } else if (!value.endsWith(":" + port)) {
      site.error(
          keyOf(variable),
          "It gives \"" + value + "\", but the proxy listens on port " + port + ".",
          "ApplicationMasters cannot register, and their applications fail.",
          fix);
    }
  }

  private String cure(List<String> keys) {
    return "On every node and client, write %s as ${env.%s:-HOST:PORT}, with the ResourceManager's address. Then set %s.%s to {{NM_HOST}}:%s where the proxy is on."
        .formatted(String.join(" and ", keys), VARIABLE, NM_ADMIN_USER_ENV, VARIABLE, port);
  }

  /** With HA, clients read one key for each ResourceManager, and not the plain one. */
  private List<String> addressKeys() {
    return site.conf().getBoolean(YarnConfiguration.RM_HA_ENABLED, false)
        ? site.conf().getTrimmedStringCollection(YarnConfiguration.RM_HA_IDS).stream()
            .map(id -> RM_SCHEDULER_ADDRESS + "." + id)
            .toList()
        : List.of(RM_SCHEDULER_ADDRESS);
  }

  /** Returns the variable that an address yields to, or nothing. */
  private String variableOf(String addressKey) {
    Matcher yielding = YIELDING.matcher(site.raw(addressKey).trim());
    return yielding.matches() && !yielding.group(1).equals("NM_HOST") ? yielding.group(1) : "";
  }

  private String keyOf(String variable) {
    String own = NM_ADMIN_USER_ENV + "." + variable;
    return site.isSet(own) || !environment.containsKey(variable) ? own : NM_ADMIN_USER_ENV;
  }
}

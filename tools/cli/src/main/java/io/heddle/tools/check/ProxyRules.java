package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ADDRESS;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_ADMIN_USER_ENV;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER_ADDRESS;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Checks whom ApplicationMasters dial. A NodeManager's proxy swaps their tokens. Either Heddle's
 * listener gives the ResourceManager's back, or all must dial the proxy, by an address that yields
 * to a variable which the NodeManager gives them.
 */
final class ProxyRules {
  private static final String VARIABLE = MasterRouting.ADDRESS_VARIABLE;
  private static final String PROXIED = OpportunisticSettings.PROXIED_MASTERS.key();
  private static final Pattern YIELDING = Pattern.compile("\\$\\{env\\.(\\w+):?-.*}");
  private static final String INVALID_TOKEN =
      "An ApplicationMaster that dials the ResourceManager fails with InvalidToken.";

  private final Keys site;
  private final boolean listener;
  private final String port;

  /** The variables that the NodeManager sets for containers. */
  private final Map<String, String> environment = new HashMap<>();

  /** Takes whether Heddle's listener is on. */
  ProxyRules(Keys site, boolean listener) {
    this.site = site;
    this.listener = listener;
    this.port = StringUtils.substringAfterLast(site.trimmed(AMRM_PROXY_ADDRESS), ":");
    for (String pair : site.conf().getTrimmedStrings(NM_ADMIN_USER_ENV)) {
      environment.put(
          StringUtils.substringBefore(pair, "="), StringUtils.substringAfter(pair, "="));
    }
    environment.putAll(site.conf().getPropsWithPrefix(NM_ADMIN_USER_ENV + "."));
  }

  /** With HA, an address that was written by hand must still be each ResourceManager's own. */
  void checkAddressesDiffer() {
    Set<String> seen = new HashSet<>();
    for (String key : addressKeys()) {
      String address = site.trimmed(key);
      boolean wildcard = address.startsWith("0.0.0.0:");
      if (!key.equals(RM_SCHEDULER_ADDRESS)
          && site.isSet(key)
          && (wildcard || !seen.add(address))) {
        String id = key.substring(RM_SCHEDULER_ADDRESS.length());
        site.error(
            key,
            "It comes to " + address + (wildcard ? "." : ", as another ResourceManager's does."),
            "ApplicationMasters cannot reach this ResourceManager.",
            "Name its own host, such as ${" + YarnConfiguration.RM_HOSTNAME + id + "}.");
        return;
      }
    }
  }

  /** For a NodeManager with the proxy and the interceptor on. */
  void checkWithInterceptor() {
    for (String key : addressKeys()) {
      if (variableOf(key).isEmpty()
          && (site.raw(key).contains("NM_HOST") || site.trimmed(key).endsWith(":" + port))) {
        site.error(
            key,
            "It points at the NodeManager's proxy, for daemons too.",
            "The proxy cannot reach the ResourceManager.",
            "Write the ResourceManager's address.");
        return;
      }
    }
    Optional<String> variable = variableInUse();
    String forcedBy = MasterRouting.keyThatProxiesAll(site.conf());
    boolean all = site.trimmed(PROXIED).equalsIgnoreCase("all");
    if (variable.isPresent() && listener && forcedBy == null && !all) {
      site.error(
          keyOf(variable.get()),
          "It sends ApplicationMasters to the proxy, but the listener gives them the ResourceManager's token.",
          "They fail with InvalidToken.",
          "Remove it, or set " + PROXIED + " to all.");
    } else if (variable.isPresent()) {
      checkPointsAtProxy(variable.get());
      checkAllDialTheProxy(keyOf(variable.get()));
    } else if (!listener) {
      site.error(
          ListenerRules.KEY,
          "The proxy swaps every ApplicationMaster's token, and nothing gives it back.",
          INVALID_TOKEN,
          ListenerRules.ADD);
    } else if (all) {
      checkAllDialTheProxy(PROXIED);
    } else if (AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE.equals(forcedBy)) {
      site.warn(
          AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
          "It has another interceptor, so the listener sends every ApplicationMaster to the proxy.",
          INVALID_TOKEN,
          "Remove that interceptor, or see that every job dials the proxy.");
    }
  }

  /** For a proxy without Heddle's interceptor, as a roll-back may leave it. */
  void checkWithoutInterceptor() {
    Optional<String> variable = variableInUse();
    if (variable.isPresent()) {
      checkPointsAtProxy(variable.get());
    } else if (MasterRouting.keyThatProxiesAll(site.conf()) == null
        && (listener || addressKeys().stream().anyMatch(key -> !variableOf(key).isEmpty()))) {
      site.error(
          AMRM_PROXY_ENABLED,
          "The proxy is on without Heddle's interceptor, so no token is given back.",
          INVALID_TOKEN,
          "Keep the interceptor and the listener until you turn the proxy off.");
    }
  }

  /** For a NodeManager whose proxy is off. */
  void checkWithoutProxy() {
    variableInUse()
        .filter(variable -> valueOf(variable).endsWith(":" + port))
        .filter(variable -> addressKeys().stream().map(this::variableOf).anyMatch(variable::equals))
        .ifPresent(
            variable ->
                site.error(
                    keyOf(variable),
                    "It sends ApplicationMasters to the NodeManager's proxy, which is off.",
                    "They cannot register, and their applications fail.",
                    "Remove it, or set " + AMRM_PROXY_ENABLED + " to true."));
  }

  private void checkAllDialTheProxy(String cause) {
    String cure =
        "Remove "
            + cause
            + (listener
                ? "."
                : ", and add " + ListenerRules.LISTENER + " to " + ListenerRules.KEY + ".");
    List<String> unaware = addressKeys().stream().filter(key -> variableOf(key).isEmpty()).toList();
    if (unaware.isEmpty()) {
      site.warn(
          cause,
          "It makes every ApplicationMaster on these NodeManagers need the proxy.",
          "Tez, Hive and jobs with a scheduler address of their own fail with InvalidToken, and Hadoop 2 clients cannot read the address.",
          cure);
    } else {
      site.error(
          unaware.get(0),
          "Every ApplicationMaster needs the proxy, but this address does not lead there."
              + (unaware.contains(RM_SCHEDULER_ADDRESS)
                  ? ""
                  : " With HA the plain key is not read."),
          INVALID_TOKEN,
          cure
              + " Or write "
              + String.join(" and ", unaware)
              + " as ${env."
              + VARIABLE
              + ":-HOST:PORT}.");
    }
  }

  private void checkPointsAtProxy(String variable) {
    if (!valueOf(variable).endsWith(":" + port)) {
      site.error(
          keyOf(variable),
          "It gives \"" + valueOf(variable) + "\", but the proxy listens on port " + port + ".",
          "ApplicationMasters cannot register, and their applications fail.",
          "Set " + variable + " to {{NM_HOST}}:" + port + " under this key.");
    }
  }

  /** The variable by which the NodeManager sends all its containers to the proxy. */
  private Optional<String> variableInUse() {
    return addressKeys().stream()
        .map(key -> StringUtils.defaultIfEmpty(variableOf(key), VARIABLE))
        .filter(environment::containsKey)
        .findFirst();
  }

  private String valueOf(String variable) {
    return environment.getOrDefault(variable, "").trim();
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

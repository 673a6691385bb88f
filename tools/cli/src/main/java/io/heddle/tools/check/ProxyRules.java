package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ADDRESS;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_ADMIN_USER_ENV;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER_ADDRESS;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Checks whom ApplicationMasters dial. A NodeManager's proxy swaps their tokens. Heddle's listener
 * either gives the ResourceManager's back, or names the proxy in a variable that the address must
 * yield to.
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

  /** Takes whether Heddle's listener is on. */
  ProxyRules(Keys site, boolean listener) {
    this.site = site;
    this.listener = listener;
    this.port = StringUtils.substringAfterLast(site.trimmed(AMRM_PROXY_ADDRESS), ":");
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

  /**
   * Only the listener may tell an ApplicationMaster where the proxy is, since it knows which token
   * that one holds. Returns whether the NodeManager's environment keeps out of it.
   */
  boolean checkEnvironment(boolean interceptor) {
    Set<String> variables = new TreeSet<>(Set.of(VARIABLE));
    if (interceptor) {
      addressKeys().stream()
          .map(this::variableOf)
          .filter(name -> !name.isEmpty())
          .forEach(variables::add);
    }
    for (String variable : variables) {
      Optional<String> key = keyThatSets(variable);
      if (key.isPresent() && variable.equals(VARIABLE) && (interceptor || listener)) {
        site.warn(
            key.get(),
            "It sets " + VARIABLE + ", which Heddle ignores.",
            "Only the jobs that opt in go to the proxy.",
            "Remove the variable.");
      } else if (key.isPresent()) {
        site.error(
            key.get(),
            "It gives " + variable + " to every ApplicationMaster, whichever token that one holds.",
            "ApplicationMasters that follow it cannot register, and their applications fail.",
            "Remove the variable. Heddle's listener sends the jobs that opt in to the proxy.");
        return false;
      }
    }
    return true;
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
    if (!listener) {
      site.error(
          ListenerRules.KEY,
          "NodeManagers have Heddle's interceptor, but not its listener.",
          "Each logs an error, and its queue holds guaranteed containers back and strands running ones at a restart.",
          ListenerRules.ADD);
    } else if (site.trimmed(PROXIED).equalsIgnoreCase("all")) {
      checkAllDialTheProxy();
    } else if (AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE.equals(
        MasterRouting.keyThatProxiesAll(site.conf()))) {
      site.warn(
          AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
          "It has another interceptor, so the listener sends every ApplicationMaster to the proxy.",
          INVALID_TOKEN,
          "Remove that interceptor, or see that every job dials the proxy.");
    }
  }

  /** For a proxy without Heddle's interceptor, as a roll-back may leave it. */
  void checkWithoutInterceptor() {
    if (MasterRouting.keyThatProxiesAll(site.conf()) == null
        && (listener || addressKeys().stream().anyMatch(key -> !variableOf(key).isEmpty()))) {
      site.error(
          AMRM_PROXY_ENABLED,
          "The proxy is on without Heddle's interceptor, so no token is given back.",
          INVALID_TOKEN,
          "Keep the interceptor and the listener until you turn the proxy off.");
    }
  }

  private void checkAllDialTheProxy() {
    String cure = "Remove " + PROXIED + ".";
    List<String> unaware = addressKeys().stream().filter(key -> variableOf(key).isEmpty()).toList();
    if (unaware.isEmpty()) {
      site.warn(
          PROXIED,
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

  /** Returns the key under which a NodeManager gives all its containers a variable. */
  private Optional<String> keyThatSets(String variable) {
    String own = NM_ADMIN_USER_ENV + "." + variable;
    if (site.isSet(own)) {
      return Optional.of(own);
    }
    return site.conf().getTrimmedStringCollection(NM_ADMIN_USER_ENV).stream()
        .filter(pair -> pair.startsWith(variable + "="))
        .findFirst()
        .map(pair -> NM_ADMIN_USER_ENV);
  }
}

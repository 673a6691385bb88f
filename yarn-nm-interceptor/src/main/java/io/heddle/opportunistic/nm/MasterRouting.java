package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.opportunistic.settings.ProxiedMasters;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContext;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.jspecify.annotations.Nullable;

/**
 * Sends each AM to the proxy or past it. Hadoop swaps the token of every AM for one that only the
 * proxy accepts, and then builds the interceptors. They alone see the ResourceManager's token, and
 * the listener alone can put it back, before the AM's token file is written.
 */
@InterfaceAudience.Private
public final class MasterRouting {
  /** A job opts in by setting this to {@code true} in its AM's environment. */
  public static final String OPT_IN_VARIABLE = "HEDDLE_OPPORTUNISTIC";

  /** Tells an AM where the proxy listens. */
  public static final String ADDRESS_VARIABLE = "YARN_AM_SCHEDULER";

  private static final Pattern ADDRESS_IN_LIST =
      Pattern.compile("(?<=^|,)\\s*" + ADDRESS_VARIABLE + "=[^,]*,?");
  private static final Map<ApplicationAttemptId, Token<AMRMTokenIdentifier>> RM_TOKENS =
      new ConcurrentHashMap<>();

  private final Configuration conf;
  private final @Nullable String forcedBy;
  private final ProxiedMasters proxied;
  private final boolean proxyIsOn;
  private final String proxyAddress;
  private volatile boolean droppedAddress;

  MasterRouting(Configuration conf, Reporter reporter) {
    this.conf = conf;
    this.forcedBy = keyThatProxiesAll(conf);
    this.proxied = read(conf, reporter);
    this.proxyIsOn = conf.getBoolean(YarnConfiguration.AMRM_PROXY_ENABLED, false);
    this.proxyAddress =
        conf.getTrimmed(
            YarnConfiguration.AMRM_PROXY_ADDRESS, YarnConfiguration.DEFAULT_AMRM_PROXY_ADDRESS);
  }

  /** The key, if any, by which a NodeManager needs every AM to dial its proxy. */
  public static @Nullable String keyThatProxiesAll(Configuration conf) {
    if (YarnConfiguration.isDistSchedulingEnabled(conf)) {
      return YarnConfiguration.DIST_SCHEDULING_ENABLED;
    }
    String pipeline = YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
    for (String name : conf.getTrimmedStrings(pipeline)) {
      if (!name.equals(OpportunisticInterceptor.class.getName())
          && !name.equals(YarnConfiguration.DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE)) {
        return pipeline;
      }
    }
    return null;
  }

  /**
   * Takes the proxy's address out of the environment that a NodeManager gives all containers, in
   * memory: only the listener knows which token an AM holds. Hadoop may load its files again at any
   * time, so this comes before each step of a container.
   */
  void dropAddressForAll() {
    String key = YarnConfiguration.NM_ADMIN_USER_ENV;
    if (conf.getRaw(key + "." + ADDRESS_VARIABLE) != null) {
      droppedAddress = true;
      conf.unset(key + "." + ADDRESS_VARIABLE);
    }
    Matcher address = ADDRESS_IN_LIST.matcher(Objects.toString(conf.getRaw(key), ""));
    if (address.find()) {
      droppedAddress = true;
      conf.set(key, address.replaceAll(""));
    }
  }

  /** Keeps the ResourceManager's token for an AM that is about to start. */
  static void keepToken(AMRMProxyApplicationContext application) {
    Token<AMRMTokenIdentifier> token = application.getAMRMToken();
    if (token != null) {
      // With no service, as the ResourceManager issued it.
      RM_TOKENS.put(
          application.getApplicationAttemptId(),
          new Token<>(token.getIdentifier(), token.getPassword(), token.getKind(), new Text()));
    }
  }

  static void forgetToken(ApplicationAttemptId attempt) {
    RM_TOKENS.remove(attempt);
  }

  /** Gives an AM either the ResourceManager's token or the proxy's address. */
  void route(Container container) {
    ContainerTokenIdentifier identity = container.getContainerTokenIdentifier();
    if (identity.getContainerType() != ContainerType.APPLICATION_MASTER) {
      return;
    }
    Token<AMRMTokenIdentifier> token =
        RM_TOKENS.remove(container.getContainerId().getApplicationAttemptId());
    Map<String, String> environment = container.getLaunchContext().getEnvironment();
    if (token == null) {
      // No interceptor of Heddle's saw the token. Only an AM that dials the proxy can work now.
      if (forcedBy == null ? proxyIsOn : droppedAddress) {
        environment.put(ADDRESS_VARIABLE, proxyOn(identity));
      }
    } else if (forcedBy != null
        || proxied.includes(Boolean.parseBoolean(environment.get(OPT_IN_VARIABLE)))) {
      environment.put(ADDRESS_VARIABLE, proxyOn(identity));
    } else {
      container.getCredentials().addToken(token.getService(), token);
    }
  }

  private String proxyOn(ContainerTokenIdentifier container) {
    NodeId node = NodeId.fromString(container.getNmHostAddress());
    // Parsed as text: the dispatcher must not wait for a name lookup.
    String address =
        proxyAddress.replaceFirst(
            "^(0\\.0\\.0\\.0|\\[::])", Matcher.quoteReplacement(node.getHost()));
    return address.matches(".*:\\d+")
        ? address
        : address + ":" + YarnConfiguration.DEFAULT_AMRM_PROXY_PORT;
  }

  private static ProxiedMasters read(Configuration conf, Reporter reporter) {
    try {
      return new OpportunisticSettings(conf, conf::get).get(OpportunisticSettings.PROXIED_MASTERS);
    } catch (IllegalArgumentException e) {
      reporter.warn("Heddle's listener sends no AM to the proxy", String.valueOf(e.getMessage()));
      return ProxiedMasters.NONE;
    }
  }

  @Override
  public String toString() {
    return forcedBy == null
        ? OpportunisticSettings.PROXIED_MASTERS.key() + "=" + proxied
        : "all AMs proxied, because of " + forcedBy;
  }
}

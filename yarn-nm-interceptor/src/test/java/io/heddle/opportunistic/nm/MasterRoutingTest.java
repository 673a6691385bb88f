package io.heddle.opportunistic.nm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Reporter;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContextImpl;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.util.Apps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;

class MasterRoutingTest {
  private static final ContainerId ID = ContainerId.fromString("container_1_0001_01_000001");
  private static final byte[] RM = {1};
  private static final byte[] PROXY = {2};

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "an ordinary job,      false, unrelated, x,",
    "one that opts in,     true,  unrelated, x, node:8049",
    "a proxy on one host,  true,  yarn.nodemanager.amrmproxy.address, 127.0.0.1:9, 127.0.0.1:9",
    "one without a port,   true,  yarn.nodemanager.amrmproxy.address, 0.0.0.0, node:8049",
    "none proxied,         true,  heddle.opportunistic.proxied-masters, none,",
    "all proxied,          false, heddle.opportunistic.proxied-masters, all, node:8049",
    "a bad setting,        true,  heddle.opportunistic.sample-size, 0,",
    "the NM's variable,    false, yarn.nodemanager.admin-env.YARN_AM_SCHEDULER, h:1,",
    "another interceptor,  false, yarn.nodemanager.amrmproxy.interceptor-class.pipeline, a.B, node:8049",
    "Hadoop's scheduler,   false, yarn.nodemanager.distributed-scheduling.enabled, true, node:8049"
  })
  void anAmGetsEitherTheProxysAddressOrTheResourceManagersToken(
      String name, boolean optsIn, String key, String value, String address) {
    YarnConfiguration conf = new YarnConfiguration();
    conf.set(key, value);
    Map<String, String> environment = new HashMap<>();
    if (optsIn) {
      environment.put("HEDDLE_OPPORTUNISTIC", "true");
    }
    Credentials credentials = new Credentials();
    credentials.addToken(new Text(), token(PROXY, ""));
    Container container = master(environment, credentials);
    ApplicationAttemptId attempt = ID.getApplicationAttemptId();

    MasterRouting.keepToken(
        new AMRMProxyApplicationContextImpl(
            null, conf, attempt, "user", token(RM, "rm:8030"), null, null, null));
    new MasterRouting(conf, new Reporter(mock(Logger.class), Clock.SYSTEM)).route(container);

    assertThat(environment.get("YARN_AM_SCHEDULER")).isEqualTo(address);
    assertThat(credentials.getAllTokens()).containsExactly(token(address == null ? RM : PROXY, ""));
  }

  @Test
  void anAmBehindAnotherInterceptorAloneKeepsTheSitesWayToTheProxy() {
    YarnConfiguration conf = new YarnConfiguration();
    conf.setBoolean(YarnConfiguration.DIST_SCHEDULING_ENABLED, true);
    conf.set("yarn.nodemanager.admin-env.YARN_AM_SCHEDULER", "{{NM_HOST}}:8049");
    Map<String, String> environment = new HashMap<>();
    MasterRouting routing = new MasterRouting(conf, new Reporter(mock(Logger.class), Clock.SYSTEM));

    routing.dropAddressForAll();
    routing.route(master(environment, new Credentials()));

    assertThat(environment).containsEntry("YARN_AM_SCHEDULER", "node:8049");
  }

  private static Container master(Map<String, String> environment, Credentials credentials) {
    Container container = mock(Container.class, RETURNS_DEEP_STUBS);
    when(container.getContainerId()).thenReturn(ID);
    when(container.getCredentials()).thenReturn(credentials);
    when(container.getLaunchContext().getEnvironment()).thenReturn(environment);
    when(container.getContainerTokenIdentifier().getNmHostAddress()).thenReturn("node:8041");
    when(container.getContainerTokenIdentifier().getContainerType())
        .thenReturn(ContainerType.APPLICATION_MASTER);

    return container;
  }

  private static Token<AMRMTokenIdentifier> token(byte[] secret, String service) {
    return new Token<>(secret, secret, AMRMTokenIdentifier.KIND_NAME, new Text(service));
  }

  @ParameterizedTest
  @CsvSource({
    "admin-env.YARN_AM_SCHEDULER, host:8049,",
    "admin-env, YARN_AM_SCHEDULER={{NM_HOST}}:8049,",
    "admin-env, 'A=1,YARN_AM_SCHEDULER=host:8049', A",
    "admin-env, 'A=1, YARN_AM_SCHEDULER=host:8049,B=2', A B",
    "admin-env, MY_YARN_AM_SCHEDULER=1, MY_YARN_AM_SCHEDULER"
  })
  void containersGetTheSitesEnvironmentWithoutTheProxysAddress(
      String key, String value, String kept) {
    Configuration site = new Configuration(false);
    site.set("yarn.nodemanager." + key, value);
    Map<String, String> environment = new TreeMap<>();

    new MasterRouting(site, new Reporter(mock(Logger.class), Clock.SYSTEM)).dropAddressForAll();

    Apps.setEnvFromInputProperty(environment, YarnConfiguration.NM_ADMIN_USER_ENV, "", site, ":");
    assertThat(String.join(" ", environment.keySet())).isEqualTo(kept == null ? "" : kept);
  }
}

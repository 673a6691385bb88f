package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.examples.ExampleMaster;
import io.heddle.tools.Heddle;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.demo.Demo;
import io.heddle.tools.demo.Exhibits;
import java.net.URL;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.AuthenticationFilterInitializer;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.kerby.kerberos.kerb.client.KrbClient;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class KerberosIT {
  private static final String STRANGER = "stranger";

  @Test
  void theDemoPassesOnASecureCluster(@TempDir Path folder) throws Exception {
    Loopback.install();
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), folder.toFile());
    kdc.start();
    try {
      // MapReduce wants its staging folder owned by the user who submits.
      String user = System.getProperty("user.name");
      Path keytab = folder.resolve("keytab");
      kdc.createPrincipal(keytab.toFile(), "yarn/localhost", "HTTP/localhost", user, STRANGER);
      Map<String, String> secure = new HashMap<>();
      secure.put("hadoop.security.authentication", "kerberos");
      for (String daemon : new String[] {"resourcemanager", "nodemanager"}) {
        secure.put("yarn." + daemon + ".principal", "yarn/localhost@" + kdc.getRealm());
        secure.put("yarn." + daemon + ".keytab", keytab.toString());
      }
      secure.put(
          "hadoop.http.filter.initializers", AuthenticationFilterInitializer.class.getName());
      secure.put("hadoop.http.authentication.type", "kerberos");
      secure.put(
          "hadoop.http.authentication.kerberos.principal", "HTTP/localhost@" + kdc.getRealm());
      secure.put("hadoop.http.authentication.kerberos.keytab", keytab.toString());
      secure.put("yarn.acl.enable", "true");
      secure.put("yarn.admin.acl", user);
      secure.put("yarn.scheduler.capacity.root.acl_administer_queue", user);
      Configuration client = new Configuration();
      secure.forEach(client::set);
      UserGroupInformation.setConfiguration(client);
      UserGroupInformation.loginUserFromKeytab(user, keytab.toString());

      String realms = "-Djava.security.krb5.conf=" + kdc.getKrb5conf();
      try (LocalCluster cluster =
          LocalCluster.builder()
              .setAll(secure)
              .shuffle()
              .daemonJvmOption(realms)
              .containerJvmOption(realms)
              .start()) {
        LocalApp withoutToken =
            LocalApp.submit(
                cluster,
                ExampleMaster.class,
                List.of("1", "true"),
                submission -> submission.getAMContainerSpec().setTokens(null));
        // A secure shuffle needs Hadoop's native library, which Maven does not have.
        Demo demo = Demo.run(cluster, 0, System.out::println);

        assertThat(demo.faults()).isEmpty();
        assertThat(cluster.rm().logText())
            .contains("(auth:KERBEROS)")
            .as("the example's AM, which has no ticket, asked for node reports")
            .containsPattern("Auth successful for " + user + "\\S* \\(auth:TOKEN\\)");
        assertThatThrownBy(withoutToken::awaitSuccess)
            .hasMessageContaining("ResourceManager delegation token");

        URL usage = cluster.rm().web().resolve("heddle/usage").toURL();
        PrivilegedExceptionAction<JsonNode> read =
            () ->
                new ObjectMapper()
                    .readTree(
                        new AuthenticatedURL()
                            .openConnection(usage, new AuthenticatedURL.Token())
                            .getInputStream());
        assertThat(
                UserGroupInformation.getLoginUser().doAs(read).at("/total/usedMbSeconds").asLong())
            .as("use, which the NodeManagers report over their secure connections")
            .isPositive();

        String app = Exhibits.submitWithoutANode(cluster).id().toString();
        String rm = "--rm=" + cluster.rm().web();
        assertThat(heddle(kdc, keytab, user, "why", app, rm)).contains("Placement rule: ");
        assertThat(heddle(kdc, keytab, user, "check", rm))
            .contains("pack (PackPolicy)", "0 errors");
        assertThat(heddle(kdc, keytab, STRANGER, "why", app, rm, "--user=" + user))
            .contains("may not view " + app);
        assertThat(heddle(kdc, keytab, null, "why", app, rm, "--user=" + user))
            .contains("run kinit first");
        assertThatThrownBy(() -> cluster.rm().get("heddle/")).hasMessageContaining("401");
      }
    } finally {
      kdc.stop();
    }
  }

  /** Runs the command in a JVM of its own, after the like of kinit. Returns what it printed. */
  private static String heddle(
      MiniKdc kdc, Path keytab, @Nullable String principal, String... arguments) throws Exception {
    Path folder = keytab.getParent();
    Path tickets = folder.resolve("tickets-" + principal);
    if (principal != null) {
      KrbClient kinit = new KrbClient(kdc.getKrb5conf().getParentFile());
      kinit.init();
      kinit.storeTicket(
          kinit.requestTgt(principal + "@" + kdc.getRealm(), keytab.toFile()), tickets.toFile());
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.security.krb5.conf=" + kdc.getKrb5conf(),
                "-Dheddle.log=" + folder.resolve("heddle.log"),
                "-cp",
                System.getProperty("java.class.path"),
                Heddle.class.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder program = new ProcessBuilder(command);
    program.environment().put("KRB5CCNAME", tickets.toString());
    try (Command run = Command.start(program, folder)) {
      run.exitCode(Duration.ofMinutes(2));
      return run.output();
    }
  }
}

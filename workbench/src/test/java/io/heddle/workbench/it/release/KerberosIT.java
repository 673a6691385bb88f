package io.heddle.workbench.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.workbench.cluster.Loopback;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.demo.Demo;
import io.heddle.workbench.example.ExampleMaster;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class KerberosIT {
  @Test
  void theDemoPassesOnASecureCluster(@TempDir Path folder) throws Exception {
    Loopback.install();
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), folder.toFile());
    kdc.start();
    try {
      // MapReduce wants its staging folder owned by the user who submits.
      String user = System.getProperty("user.name");
      Path keytab = folder.resolve("keytab");
      kdc.createPrincipal(keytab.toFile(), "yarn/localhost", user);
      Map<String, String> secure = new HashMap<>();
      secure.put("hadoop.security.authentication", "kerberos");
      for (String daemon : new String[] {"resourcemanager", "nodemanager"}) {
        secure.put("yarn." + daemon + ".principal", "yarn/localhost@" + kdc.getRealm());
        secure.put("yarn." + daemon + ".keytab", keytab.toString());
      }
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
      }
    } finally {
      kdc.stop();
    }
  }
}

package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.demo.Demo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hadoop runs the demo's jobs without Heddle too, so the demo has to notice a missing plugin. */
@Tag("long")
class MissingPluginIT {
  @ParameterizedTest
  @CsvSource({
    "yarn-rm-plugin, yarn.resourcemanager.scheduler.class,"
        + " org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler",
    "yarn-nm-interceptor, yarn.resourcemanager.application-master-service.processors, ' '",
    "yarn-nm-interceptor, yarn.nodemanager.amrmproxy.interceptor-class.pipeline,"
        + " org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor"
  })
  void theDemoNamesThePluginThatWasLeftOut(String plugin, String key, String stockValue) {
    try (LocalCluster cluster =
        LocalCluster.builder().nodes(2).shuffle().set(key, stockValue).start()) {
      assertThat(Demo.run(cluster, 0, System.out::println).faults())
          .singleElement()
          .asString()
          .startsWith(plugin + " did not place")
          .contains("daemon.log");
    }
  }
}

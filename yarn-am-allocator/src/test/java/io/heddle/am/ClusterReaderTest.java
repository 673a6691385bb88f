package io.heddle.am;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterReaderTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneRmsContainersProveNothingInAFederation(boolean federated) throws Exception {
    Configuration conf = new Configuration(false);
    conf.setBoolean(YarnConfiguration.FEDERATION_ENABLED, federated);
    NodeSource source =
        new NodeSource() {
          @Override
          public List<NodeReport> nodes() {
            return InstantClient.nodes();
          }

          @Override
          public Optional<Set<ContainerId>> containers() {
            return Optional.of(Set.of());
          }
        };

    assertThat(new ClusterReader(source, conf, "").read(false, true).containers)
        .isEqualTo(federated ? null : Set.of());
  }
}

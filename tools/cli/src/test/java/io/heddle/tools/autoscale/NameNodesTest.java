package io.heddle.tools.autoscale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.cluster.ClusterException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NameNodesTest {
  @ParameterizedTest
  @CsvSource({
    "fs.defaultFS=file:/// NN.http-address=0.0.0.0:9870, ''",
    "fs.defaultFS=s3a://bucket, ''",
    "fs.defaultFS=hdfs://nn:8020, http://nn:9870/",
    "fs.defaultFS=hdfs://nn NN.http-address=0.0.0.0:50070, http://nn:50070/",
    "fs.defaultFS=hdfs://nn dfs.http.policy=HTTPS_ONLY, https://nn:9871/",
    "fs.defaultFS=gs://bucket NN.rpc-address=nn:8020, http://nn:9870/",
    "fs.defaultFS=hdfs://nn NN.rpc-address.auxiliary-ports=9000, http://nn:9870/",
    "fs.defaultFS=hdfs://nn NN.http-address=10.0.0.0:80, http://10.0.0.0:80/",
    "fs.defaultFS=hdfs://localhost:9000, http://rm:9870/",
    "fs.defaultFS=hdfs://0.0.0.0:9000, http://rm:9870/",
    "fs.defaultFS=hdfs://nn dfs.nameservices=far NN.rpc-address.far.a=a:1, http://nn:9870/ http://a:9870/",
    "fs.defaultFS=hdfs://nn NN.rpc-address=nn:8020, http://nn:9870/",
    "fs.defaultFS=hdfs://pair NN.rpc-address.pair.a=a:8020 NN.rpc-address.pair.b=b:8020"
        + " NN.http-address.pair.b=web:80, http://a:9870/ http://web:80/"
  })
  void findsTheNameNodesInTheResourceManagersSettings(String settings, String addresses) {
    Map<String, String> byKey =
        Stream.of(settings.replace("NN", "dfs.namenode").split(" "))
            .map(pair -> pair.split("="))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

    assertThat(
            NameNodes.in(byKey, "rm").stream()
                .flatMap(List::stream)
                .map(URI::toString)
                .collect(Collectors.joining(" ")))
        .isEqualTo(addresses);
  }

  /** Neither {@code null} nor a name service is a host to call. */
  @ParameterizedTest
  @ValueSource(strings = {"hdfs:///", "hdfs://pair"})
  void anHdfsWithNoNameNodeIsAnError(String files) {
    Map<String, String> settings = Map.of("fs.defaultFS", files, "dfs.nameservices", "pair");

    assertThatThrownBy(() -> NameNodes.in(settings, "rm"))
        .isInstanceOf(ClusterException.class)
        .hasMessageContaining(files);
  }
}

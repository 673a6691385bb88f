package io.heddle.tools.autoscale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.remote.RmOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** Small web servers stand in for the ResourceManager and the NameNodes. */
class DataNodesOverHttpTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final List<HttpServer> servers = new ArrayList<>();
  private final Map<String, String> settings = new ConcurrentHashMap<>();
  private final DataNodes dataNodes = new DataNodes(null);
  private final String rm =
      serve(
          200,
          () ->
              Map.of(
                  "properties",
                  settings.entrySet().stream()
                      .map(one -> Map.of("key", one.getKey(), "value", one.getValue()))
                      .toList()));

  DataNodesOverHttpTest() throws IOException {}

  @AfterEach
  void stopServers() {
    servers.forEach(server -> server.stop(0));
  }

  private String serve(int status, Callable<Object> reply) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body = JSON.writeValueAsBytes(reply.call());
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
          } catch (Exception e) {
            throw new IOException(e);
          }
        });
    server.start();
    servers.add(server);
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  /** Its one DataNode is in a list such as {@code LiveNodes}, at the address 127.0.0.1. */
  private static Object bean(String list, String dataNode) throws IOException {
    Map<String, String> bean = new HashMap<>(Map.of("LiveNodes", "{}", "DeadNodes", "{}"));
    bean.put(
        list,
        JSON.writeValueAsString(Map.of(dataNode + ":9866", Map.of("xferaddr", "127.0.0.1:9866"))));
    return Map.of("beans", List.of(bean));
  }

  private void nameNode(String id, int status, Callable<Object> reply) throws IOException {
    settings.put("dfs.namenode.rpc-address." + id, "127.0.0.1:8020");
    settings.put("dfs.namenode.http-address." + id, serve(status, reply));
  }

  private Set<String> list(String... spare) {
    return dataNodes.list(
        CommandLine.populateCommand(new RmOptions(), "--rm", rm).client(), Set.of(spare));
  }

  @Test
  void everyNameServiceMustAnswerUnlessItIsAnotherClusters() throws IOException {
    nameNode("backup.nn1", 200, () -> bean("LiveNodes", "theirs"));
    nameNode("main.nn1", 200, () -> bean("LiveNodes", "ours"));
    assertThat(list()).contains("ours", "theirs");

    nameNode("other.nn1", 503, Map::of);
    assertThatThrownBy(this::list).isInstanceOf(ClusterException.class);

    settings.put("dfs.internal.nameservices", "main");
    assertThat(list()).contains("ours").doesNotContain("theirs");
  }

  @Test
  void theNameNodeOfAPairThatAnsweredIsAskedFirstNextTime() throws IOException {
    AtomicInteger calls = new AtomicInteger();
    nameNode("main.nn1", 503, calls::incrementAndGet);
    nameNode("main.nn2", 200, () -> bean("LiveNodes", "Core"));

    assertThat(list()).contains("core");
    assertThat(list()).contains("core");
    assertThat(calls).hasValue(1);
  }

  @Test
  void anHdfsThatIsSetUpLaterIsFound() throws IOException {
    assertThat(list()).isEmpty();
    nameNode("main", 200, () -> bean("LiveNodes", "core"));

    assertThat(list()).contains("core");
  }

  /** A dead DataNode's address may have gone to another machine. */
  @ParameterizedTest
  @CsvSource({"LiveNodes, true", "DeadNodes, false"})
  void aHostUnderAnotherNameIsKnownByItsAddress(String list, boolean found) throws IOException {
    nameNode("main", 200, () -> bean(list, "core"));

    assertThat(list("localhost").contains("localhost")).isEqualTo(found);
  }

  @ParameterizedTest
  @CsvSource({
    "401, run kinit first",
    "403, dfs.cluster.administrators",
    "404, not a NameNode's",
    "200, not a NameNode's"
  })
  void aRefusalNamesItsCause(int status, String cause) throws IOException {
    nameNode("main", status, () -> Map.of("beans", List.of()));

    assertThatThrownBy(this::list)
        .hasMessageContaining(settings.get("dfs.namenode.http-address.main"))
        .hasMessageContaining(cause);
  }
}

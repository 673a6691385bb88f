package io.heddle.tools.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.report.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges JSON with a ResourceManager's web server. The JDK's connection follows a standby's
 * redirect, and answers Kerberos from the user's ticket cache. A failure is a {@link
 * ClusterException}.
 */
public final class RmClient {
  public static final String NOT_A_NAME_NODE =
      "the reply is not a NameNode's; give its web address, usually on port 9870";

  private static final int PATIENCE_MILLIS = 30_000;
  private static final int LARGEST_MIB = 64;
  private static final int TEMPORARY_REDIRECT = 307;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final URI root;
  private final String user;

  /** Takes an address that ends in a slash. */
  RmClient(URI root, String user) {
    this.root = root;
    this.user = user;
  }

  public URI address() {
    return root;
  }

  /** Returns a client of another ResourceManager, for the same user. */
  public RmClient at(URI address) {
    return new RmClient(address, user);
  }

  /**
   * Returns a client of the active ResourceManager, for the pages that a standby answers itself.
   */
  public RmClient active() {
    return at(fetch("ws/v1/cluster/metrics", null).from().resolve("../../../"));
  }

  /** Takes a path without its first slash. */
  public JsonNode get(String path) {
    return fetch(path, null).json();
  }

  /** Sends maps, lists and texts as JSON. It is for the {@link #active} ResourceManager. */
  public JsonNode post(String path, Object body) {
    return fetch(path, body).json();
  }

  private record Reply(URI from, JsonNode json) {}

  private Reply fetch(String path, @Nullable Object body) {
    URI url = root.resolve(path);
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create(
                      url
                          + (url.getQuery() == null ? "?" : "&")
                          + "user.name="
                          + URLEncoder.encode(user, UTF_8))
                  .toURL()
                  .openConnection();
      connection.setConnectTimeout(PATIENCE_MILLIS);
      connection.setReadTimeout(PATIENCE_MILLIS);
      connection.setRequestProperty("Accept", "application/json");
      if (body != null) {
        connection.setRequestProperty("Content-Type", "application/json");
        // Hadoop's optional filter against forged requests wants this header.
        connection.setRequestProperty("X-XSRF-Header", "heddle");
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
          out.write(JSON.writeValueAsBytes(body));
        }
      }
      int status = connection.getResponseCode();
      JsonNode json = read(url, connection, status);
      if (status != HttpURLConnection.HTTP_OK || !json.isObject()) {
        throw failure(url, explain(path, status, json));
      }
      return new Reply(URI.create(connection.getURL().toString()), json);
    } catch (UnknownHostException e) {
      throw failure(url, "the host " + e.getMessage() + " is unknown");
    } catch (SSLException e) {
      throw failure(
          url,
          "TLS failed ("
              + e.getMessage()
              + "); name a trust store with HEDDLE_JAVA_OPTS=-Djavax.net.ssl.trustStore=FILE");
    } catch (IOException e) {
      throw failure(url, "no answer (" + e.getMessage() + ")");
    }
  }

  /** Gives a missing node for a body that is not JSON. */
  private static JsonNode read(URI url, HttpURLConnection connection, int status)
      throws IOException {
    try (InputStream body =
        status < HttpURLConnection.HTTP_BAD_REQUEST
            ? connection.getInputStream()
            : connection.getErrorStream()) {
      byte[] bytes = body == null ? new byte[0] : body.readNBytes((LARGEST_MIB << 20) + 1);
      if (bytes.length > LARGEST_MIB << 20) {
        throw failure(url, "the reply is larger than the limit of " + LARGEST_MIB + " MiB");
      }
      return JSON.readTree(bytes);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  private static String explain(String path, int status, JsonNode json) {
    if (json.path("error").isTextual()) {
      return json.path("error").asText();
    }
    if (status == HttpURLConnection.HTTP_NOT_FOUND && path.startsWith("heddle/")) {
      return "no such page; is this a ResourceManager that runs this version of HeddleScheduler?";
    }
    boolean isNameNode = path.contains("service=NameNode");
    return switch (status) {
      case HttpURLConnection.HTTP_UNAUTHORIZED ->
          "authentication failed; under Kerberos, run kinit first";
      case HttpURLConnection.HTTP_FORBIDDEN ->
          "access was refused; ask as one of "
              + (isNameNode ? "dfs.cluster.administrators" : "yarn.admin.acl");
      case TEMPORARY_REDIRECT -> "this ResourceManager is a standby, and finds no active one";
      case HttpURLConnection.HTTP_OK, HttpURLConnection.HTTP_NOT_FOUND, -1 ->
          isNameNode
              ? NOT_A_NAME_NODE
              : "the reply is not a ResourceManager's; give its web address, usually on port 8088";
      default -> "HTTP status " + status;
    };
  }

  private static ClusterException failure(URI url, String cause) {
    return new ClusterException(Terminal.line(url + ": " + cause));
  }
}

package io.heddle.rm.web;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.security.Principal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.http.HtmlQuoting;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;
import org.jspecify.annotations.Nullable;

/** One request: what it asks for, and what Hadoop's ACLs let its caller see. */
final class Call {
  private static final int LONGEST_PARAMETER = 500;
  private static final int LONGEST_BODY = 1 << 20;
  private static final int USUAL_LIMIT = 100;
  private static final int LARGEST_LIMIT = 10_000;

  /** The end of the path, which names one application or node. */
  final String name;

  private final HttpServletRequest request;
  private final RMContext context;
  private final ResourceManager rm;
  private final UserGroupInformation user;
  private final @Nullable List<String> forwardedFor;
  private final boolean admin;

  Call(HttpServletRequest request, String name, RMContext context) {
    this.request = request;
    this.name = name;
    this.context = context;
    this.rm = context.getResourceManager();
    Principal principal = request.getUserPrincipal();
    this.user =
        UserGroupInformation.createRemoteUser(
            principal != null ? principal.getName() : anonymous(context));
    String proxies = request.getHeader("X-Forwarded-For");
    this.forwardedFor = proxies == null ? null : Arrays.asList(proxies.split(",", -1));
    ApplicationACLsManager acls = rm.getApplicationACLsManager();
    this.admin = !acls.areACLsEnabled() || acls.isAdmin(user);
  }

  /** Hadoop's name for a caller who gave none. */
  private static String anonymous(RMContext context) {
    return context
        .getYarnConfiguration()
        .get(
            CommonConfigurationKeys.HADOOP_HTTP_STATIC_USER,
            CommonConfigurationKeys.DEFAULT_HADOOP_HTTP_STATIC_USER);
  }

  /** Only JSON is taken, which no form can send. */
  JsonNode body() throws IOException {
    String type = request.getContentType();
    int length = request.getContentLength();
    if (type == null
        || !type.startsWith("application/json")
        || length < 1
        || length > LONGEST_BODY) {
      throw new Refusal(
          HttpServletResponse.SC_BAD_REQUEST,
          "send application/json, with a Content-Length of at most " + LONGEST_BODY);
    }
    try {
      return new ObjectMapper().readTree(request.getInputStream());
    } catch (JsonProcessingException e) {
      throw new Refusal(HttpServletResponse.SC_BAD_REQUEST, "the body is not JSON");
    }
  }

  /**
   * As for {@code yarn rmadmin}, the list of administrators holds even with ACLs off. No browser is
   * heard: Hadoop's filter for cross-origin calls lets any site's page act as whoever views it.
   */
  void requireClusterAdmin() {
    if (request.getHeader("Origin") != null) {
      throw new Refusal(HttpServletResponse.SC_FORBIDDEN, "a web page may not change hosts");
    }
    if (userName().equals(anonymous(context))
        || !YarnAuthorizationProvider.getInstance(context.getYarnConfiguration()).isAdmin(user)) {
      throw new Refusal(
          HttpServletResponse.SC_FORBIDDEN,
          "the user " + userName() + " may not change hosts; ask as one of yarn.admin.acl");
    }
  }

  /** Empty if it is not given. Hadoop's filter has quoted it for HTML. */
  String parameter(String key) {
    String quoted = request.getParameter(key);
    String value = quoted == null ? "" : HtmlQuoting.unquoteHtmlChars(quoted).trim();
    if (value.length() > LONGEST_PARAMETER) {
      throw new Refusal(
          HttpServletResponse.SC_BAD_REQUEST,
          key + " is longer than the limit of " + LONGEST_PARAMETER + " characters");
    }
    return value;
  }

  /** The words of {@code q}, in lower case. */
  String[] searchWords() {
    return StringUtils.split(parameter("q").toLowerCase(Locale.ROOT));
  }

  /** How many rows to list. */
  int limit() {
    String text = parameter("limit");
    int limit = text.isEmpty() ? USUAL_LIMIT : NumberUtils.toInt(text, -1);
    if (limit < 0 || limit > LARGEST_LIMIT) {
      throw new Refusal(
          HttpServletResponse.SC_BAD_REQUEST,
          "limit must be a whole number from 0 to " + LARGEST_LIMIT);
    }
    return limit;
  }

  String userName() {
    return user.getUserName();
  }

  /** Without ACLs, everyone is. */
  boolean isAdmin() {
    return admin;
  }

  /** As in Hadoop: its owner, those in its view ACL, and the administrators of its queue. */
  boolean mayView(ApplicationId id) {
    if (admin) {
      return true;
    }
    RMApp app = context.getRMApps().get(id);
    return app != null
        && (rm.getApplicationACLsManager()
                .checkAccess(user, ApplicationAccessType.VIEW_APP, app.getUser(), id)
            || rm.getQueueACLsManager()
                .checkAccess(
                    user, QueueACL.ADMINISTER_QUEUE, app, request.getRemoteAddr(), forwardedFor));
  }

  /** Once Hadoop has forgotten an application and its ACL, only its owner is still known. */
  boolean mayView(ApplicationId id, String owner) {
    return mayViewAllOf(owner) || mayView(id);
  }

  boolean mayViewAllOf(String owner) {
    return admin || user.getShortUserName().equals(owner);
  }

  boolean mayView(CSQueue queue) {
    return admin
        || queue.hasAccess(QueueACL.SUBMIT_APPLICATIONS, user)
        || queue.hasAccess(QueueACL.ADMINISTER_QUEUE, user);
  }

  Refusal forbidden(String what) {
    return new Refusal(
        HttpServletResponse.SC_FORBIDDEN, "the user " + userName() + " may not view " + what);
  }
}

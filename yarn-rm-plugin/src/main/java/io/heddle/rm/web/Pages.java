package io.heddle.rm.web;

import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.seam.WebServerSeam;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.http.HttpServer2;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;

/**
 * One scheduler's pages. The web server outlives a scheduler when the ResourceManager goes to
 * standby, so the servlet is mounted once, and finds the current pages in an attribute.
 */
@InterfaceAudience.Private
public final class Pages {
  static final String ATTRIBUTE = Pages.class.getName();

  /** By the path after {@code /heddle}. Empty while the scheduler is not running. */
  final Map<String, Supplier<?>> json = new ConcurrentHashMap<>();

  /** Serves what the supplier gives as JSON, to anyone whom the web server lets in. */
  public void addJson(String path, Supplier<?> answer) {
    json.put(path, answer);
  }

  /** Puts these pages on the web server. If that fails, the scheduler runs without them. */
  public void mount(RMContext context) {
    try {
      HttpServer2 server = WebServerSeam.of(context);
      if (server != null) {
        boolean first = server.getAttribute(ATTRIBUTE) == null;
        server.setAttribute(ATTRIBUTE, this);
        if (first) {
          server.addServlet("heddle", "/heddle/*", PageServlet.class);
        }
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      SchedulerLog.LOG.warn("Heddle's pages under /heddle/ will not be served", e);
    }
  }

  public void clear() {
    json.clear();
  }
}

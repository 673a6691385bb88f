package io.heddle.rm.hadoop;

import java.lang.reflect.Method;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.http.HttpServer2;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.webapp.WebApp;
import org.jspecify.annotations.Nullable;

/**
 * Reaches the ResourceManager's web server through a getter that is not public. Every public way to
 * add a page fails on some version, or turns the server's authentication off.
 */
@InterfaceAudience.Private
public final class WebServerSeam {
  private WebServerSeam() {}

  /** Returns the server, or null if none runs. */
  public static @Nullable HttpServer2 of(RMContext context) throws ReflectiveOperationException {
    ResourceManager rm = context.getResourceManager();
    if (rm == null) {
      return null;
    }
    Method getter = ResourceManager.class.getDeclaredMethod("getWebapp");
    getter.setAccessible(true);
    WebApp app = (WebApp) getter.invoke(rm);
    return app == null ? null : app.httpServer();
  }
}

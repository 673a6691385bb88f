package io.heddle.rm.web;

import static java.util.Collections.singletonMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.rm.nodes.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.io.IOUtils;

/**
 * Serves the operator's page from the jar, and the {@link Pages} as JSON. Hadoop's filters come
 * first: they authenticate the caller, and on a standby lead to the active ResourceManager.
 */
@InterfaceAudience.Private
public final class PageServlet extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern FILE = Pattern.compile("/[a-z-]+\\.(html|css|js|svg)");
  private static final int BUFFER_BYTES = 8192;

  /** Nothing from elsewhere, nothing inline, and no text that a script turns into markup. */
  private static final String CONTENT_POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setHeader("Content-Security-Policy", CONTENT_POLICY);
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Cache-Control", "no-store");
    String path = request.getPathInfo();
    if (path == null) {
      // Relative, as the page's own links are, so that it also works behind a gateway.
      String query = request.getQueryString();
      response.setHeader("Location", query == null ? "heddle/" : "heddle/?" + query);
      response.setStatus(HttpServletResponse.SC_FOUND);
    } else if (!sendFile(path.equals("/") ? "/index.html" : path, response)) {
      sendJson(path, request, response);
    }
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String path = request.getPathInfo();
    if (HostMarks.PATH.equals(path) || HostMarks.KINDS_PATH.equals(path)) {
      sendJson(path, request, response);
    } else {
      response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
    }
  }

  /** Says whether the page has such a file. */
  private static boolean sendFile(String path, HttpServletResponse response) throws IOException {
    Matcher name = FILE.matcher(path);
    try (InputStream file =
        name.matches() ? PageServlet.class.getResourceAsStream("page" + path) : null) {
      if (file != null) {
        response.setContentType(typeOf(name.group(1)) + "; charset=utf-8");
        IOUtils.copyBytes(file, response.getOutputStream(), BUFFER_BYTES);
      }
      return file != null;
    }
  }

  private static String typeOf(String extension) {
    switch (extension) {
      case "js":
        return "text/javascript";
      case "svg":
        return "image/svg+xml";
      default:
        return "text/" + extension;
    }
  }

  private void sendJson(String path, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Object answer;
    try {
      Pages pages = (Pages) getServletContext().getAttribute(Pages.ATTRIBUTE);
      if (pages == null) {
        throw new Refusal(HttpServletResponse.SC_SERVICE_UNAVAILABLE, "the scheduler is starting");
      }
      answer = pages.answer(path, request);
    } catch (Refusal refusal) {
      response.setStatus(refusal.status);
      answer = singletonMap("error", refusal.getMessage());
    }
    byte[] body = answer instanceof byte[] ? (byte[]) answer : JSON.writeValueAsBytes(answer);
    // The page works out how old an answer is by this, since the browser's clock may be off.
    response.setHeader("Heddle-Time", Long.toString(Clock.SYSTEM.wallMillis()));
    response.setContentType("application/json");
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}

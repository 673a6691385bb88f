package io.heddle.rm.web;

import static java.util.Collections.singletonMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.TreeSet;
import java.util.function.Supplier;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.classification.InterfaceAudience;

/** Serves the {@link Pages}, behind the ResourceManager's own authentication. */
@InterfaceAudience.Private
public final class PageServlet extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Pages pages = (Pages) getServletContext().getAttribute(Pages.ATTRIBUTE);
    Supplier<?> page = pages.json.get(String.valueOf(request.getPathInfo()));
    Object answer;
    if (page != null) {
      answer = page.get();
    } else if (pages.json.isEmpty()) {
      response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
      answer = singletonMap("error", "this ResourceManager is not the active one");
    } else {
      response.setStatus(HttpServletResponse.SC_NOT_FOUND);
      answer =
          singletonMap(
              "error", "the pages under /heddle are " + new TreeSet<>(pages.json.keySet()));
    }
    response.setContentType("application/json");
    JSON.writeValue(response.getOutputStream(), answer);
  }
}

package io.heddle.rm.web;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.rm.config.SchedulerConfig;
import io.heddle.rm.engine.Features;
import io.heddle.rm.explain.WaitingWork;
import io.heddle.rm.hadoop.WebServerSeam;
import io.heddle.rm.history.KnownJobs;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.http.HttpServer2;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/**
 * One scheduler's pages. The web server outlives a scheduler when the ResourceManager goes to
 * standby, so the servlet is mounted once, and finds the current pages in an attribute.
 */
@InterfaceAudience.Private
public final class Pages {
  static final String ATTRIBUTE = Pages.class.getName();

  /** By the path after {@code /heddle}. One that ends in a slash is followed by a name. */
  private final Map<String, Function<Call, ?>> json = new ConcurrentHashMap<>();

  private final HostMarks marks;

  /** Null while the scheduler is not running. */
  private volatile @Nullable RMContext context;

  public Pages(
      CapacityScheduler scheduler,
      Supplier<SchedulerConfig> inForce,
      NodeTable table,
      Features features,
      WaitingWork work,
      KnownJobs jobs,
      Function<JsonNode, Object> exchangeKinds,
      SchedulerLock lock,
      SchedulerMetrics metrics,
      Clock clock) {
    Map<String, Function<TrackedNode, Resource>> amounts = new LinkedHashMap<>();
    features.forEach(feature -> amounts.putAll(feature.nodeAmounts()));
    features.forEach(
        feature -> feature.pages().forEach((path, answer) -> json.put(path, call -> answer.get())));
    marks = new HostMarks(scheduler.getRMContext(), table, exchangeKinds, clock);
    StallProbe stall = new StallProbe(lock);
    UsageView usage = new UsageView(jobs, features.causes(), clock);
    WaitingView waiting = new WaitingView(scheduler.getRMContext(), work, usage, stall, clock);
    NodesView nodes = new NodesView(scheduler, table, features, amounts, clock);
    ConfigView config = new ConfigView(scheduler, inForce, table);
    json.put("/waiting", waiting::all);
    json.put("/waiting/", waiting::one);
    json.put("/usage", usage::all);
    json.put("/nodes", nodes::all);
    json.put("/nodes/", nodes::one);
    json.put("/queues", new QueuesView(scheduler, inForce)::all);
    json.put("/health", new HealthView(scheduler, config, features, stall, metrics, clock)::all);
    json.put("/configuration", config::keys);
    json.put(HostMarks.PATH, call -> marks.all());
  }

  /** Puts the pages on the web server. If that fails, the scheduler runs without them. */
  public void mount(RMContext running) {
    try {
      HttpServer2 server = WebServerSeam.of(running);
      if (server != null) {
        context = running;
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

  /** Lets go of the scheduler. */
  public void clear() {
    context = null;
    json.clear();
  }

  /** Returns what to write as JSON, or bytes that are JSON already. */
  Object answer(String path, HttpServletRequest request) throws IOException {
    RMContext running = context;
    if (running == null) {
      throw new Refusal(
          HttpServletResponse.SC_SERVICE_UNAVAILABLE, "this ResourceManager is not the active one");
    }
    if (request.getMethod().equals("POST")) {
      Call call = new Call(request, "", running);
      return path.equals(HostMarks.PATH) ? marks.change(call) : marks.exchangeKinds(call);
    }
    int name = path.indexOf('/', 1) + 1;
    Function<Call, ?> page = json.get(name == 0 ? path : path.substring(0, name));
    if (page == null) {
      throw new Refusal(
          HttpServletResponse.SC_NOT_FOUND,
          "the pages under /heddle are " + new TreeSet<>(json.keySet()));
    }
    return page.apply(new Call(request, path.substring(name), running));
  }
}

package io.heddle.rm.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.rm.explain.Holding;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.report.Words;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Who holds the room that an ask waits for, as far as one caller may see. */
final class HoldersView {
  private static final int MOST_SHOWN = 10;

  private final Call call;
  private final RMContext context;

  /** An application's asks often wait for the same room. */
  private final IdentityHashMap<List<Holding>, ObjectNode> written = new IdentityHashMap<>();

  HoldersView(Call call, RMContext context) {
    this.call = call;
    this.context = context;
  }

  void put(ObjectNode ask, List<Holding> holders) {
    if (!holders.isEmpty()) {
      ask.set("holders", written.computeIfAbsent(holders, this::write));
    }
  }

  private ObjectNode write(List<Holding> holders) {
    List<Holding> visible =
        holders.stream().filter(one -> call.mayView(one.application)).collect(Collectors.toList());
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("hidden", holders.size() - visible.size())
            .put("more", Math.max(0, visible.size() - MOST_SHOWN));
    ArrayNode users = json.putArray("users");
    visible.stream()
        .collect(Collectors.groupingBy(one -> one.user, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .sorted(
            Comparator.comparingDouble(own -> -own.stream().mapToDouble(one -> one.share).sum()))
        .limit(MOST_SHOWN)
        .forEach(
            own ->
                putAmount(
                    users.addObject().put("user", own.get(0).user).put("applications", own.size()),
                    sumOf(own)));
    ArrayNode applications = json.putArray("applications");
    for (Holding one : visible.subList(0, Math.min(MOST_SHOWN, visible.size()))) {
      RMApp app = context.getRMApps().get(one.application);
      putAmount(
          applications
              .addObject()
              .put("id", one.application.toString())
              .put("name", app == null ? "" : WaitingView.nameOf(app.getName()))
              .put("user", one.user)
              .put("queue", one.queue)
              .put("masterAlone", one.masterAlone)
              .put("waits", one.waits),
          one.amount);
    }
    return json;
  }

  private static Resource sumOf(List<Holding> holdings) {
    return holdings.stream().map(one -> one.amount).reduce(Resources.none(), Resources::add);
  }

  private static void putAmount(ObjectNode json, Resource amount) {
    Words.byType(Amounts.toArray(amount, amount.getResources().length))
        .forEach(json.putObject("holds")::put);
  }
}

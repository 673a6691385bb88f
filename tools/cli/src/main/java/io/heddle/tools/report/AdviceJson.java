package io.heddle.tools.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.tools.advise.Advice;
import io.heddle.tools.advise.Difference;
import io.heddle.tools.advise.Findings;
import io.heddle.tools.replay.Times;
import java.util.List;

/** Advice for programs. Times are in seconds. */
public final class AdviceJson {
  private AdviceJson() {}

  public static String of(Findings findings, List<String> notes) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    SavingsJson.describeJobs(json.putObject("today"), Times.ofJobs(findings.today()));
    json.put("replays", findings.replays());
    ArrayNode all = json.putArray("advice");
    for (Advice advice : findings.all()) {
      ObjectNode entry = all.addObject();
      advice.settings().forEach(entry.putObject("settings")::put);
      entry.put("needsHeddle", advice.needsHeddle());
      entry.put("needsRestart", advice.needsRestart());
      entry.put("measuredAfter", advice.after());
      describe(entry, advice.all());
      ArrayNode groups = entry.putArray("groups");
      for (Advice.Group group : advice.groups()) {
        describe(groups.addObject().put(group.kind(), group.name()), group.difference());
      }
    }
    json.put("stillUnfinished", findings.unfinished());
    findings.tried().forEach(json.putArray("tried")::add);
    findings.untried().forEach(json.putArray("untried")::add);
    notes.forEach(json.putArray("notes")::add);
    return json.toPrettyString() + "\n";
  }

  private static void describe(ObjectNode json, Difference difference) {
    SavingsJson.describeJobs(json.putObject("before"), difference.before());
    SavingsJson.describeJobs(json.putObject("after"), difference.after());
    json.put("sooner", difference.sooner());
    json.put("later", difference.later());
    json.put("newlyFinished", difference.rescued());
  }
}

package io.heddle.tools.report;

import io.heddle.tools.advise.Advice;
import io.heddle.tools.advise.Findings;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.Times;
import io.heddle.tools.workload.History;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The report of {@code heddle advise}. */
public final class AdviceReport extends Report {
  private final History history;
  private final Site site;
  private final Findings findings;

  public AdviceReport(History history, Site site, Findings findings) {
    this.history = history;
    this.site = site;
    this.findings = findings;
  }

  @Override
  String title() {
    return "Heddle advice";
  }

  @Override
  List<String> summary() {
    Times today = Times.ofJobs(findings.today());
    int unfinished = findings.today().size() - today.count();
    List<String> parts = new ArrayList<>();
    if (today.count() > 0) {
      parts.add(
          "mean job time %s, 95th percentile %s"
              .formatted(Words.duration(today.mean()), Words.duration((double) today.p95())));
    }
    if (unfinished > 0) {
      parts.add(Words.count(unfinished, "job") + " cannot finish");
    }
    return List.of(
        Words.cluster(site.nodes()),
        Words.history(history),
        "Replayed under today's settings, with %s scheduler: %s"
            .formatted(
                findings.scheme().usesHeddleScheduler() ? "Heddle's" : "Hadoop's",
                String.join("; ", parts)));
  }

  private Stream<AdviceText> texts() {
    List<Advice> all = findings.all();
    return IntStream.range(0, all.size()).mapToObj(i -> new AdviceText(i + 1, all.get(i)));
  }

  @Override
  List<String> blocks() {
    return texts().map(AdviceText::toString).toList();
  }

  @Override
  List<String> verdict() {
    List<String> lines = new ArrayList<>(List.of(headline()));
    texts().forEach(text -> text.warning().ifPresent(lines::add));
    if (findings.all().isEmpty() && !findings.tried().isEmpty()) {
      lines.add("Tried: " + String.join(", ", findings.tried()) + ".");
      lines.add(
          "Not tried: other capacities, minimum-user-limit-percent, priorities, preemption, more nodes.");
    } else if (findings.unfinished() > 0) {
      lines.add("Even so, " + Words.count(findings.unfinished(), "job") + " cannot finish.");
    }
    int steps = findings.steps().size();
    if (steps > 1) {
      lines.add(
          "Together, %s take the mean job time %s."
              .formatted(
                  AdviceText.firstOf(steps),
                  AdviceText.fromTo(
                      findings.stepsTogether().before().mean(),
                      findings.stepsTogether().after().mean())));
    }
    if (findings.options().size() > 1) {
      lines.add(
          "Changes %d to %d are alternatives: each was replayed without the others."
              .formatted(steps + 1, findings.all().size()));
    }
    lines.addAll(findings.untried());
    return lines;
  }

  private String headline() {
    List<Advice> all = findings.all();
    if (!all.isEmpty()) {
      long plain = all.stream().filter(advice -> !advice.needsHeddle()).count();
      return all.size() == 1
          ? "One change makes jobs end sooner, and it needs %sHeddle."
              .formatted(plain == 1 ? "no " : "")
          : "%d changes make jobs end sooner, %s of them without Heddle."
              .formatted(
                  all.size(), plain == all.size() ? "all" : plain == 0 ? "none" : "" + plain);
    }
    if (findings.unfinished() > 0) {
      return "%s cannot finish, and no setting that was tried cures that."
          .formatted(Words.count(findings.unfinished(), "job"));
    }
    return findings.replays() == 1 && findings.untried().isEmpty()
        ? "Nothing to change: in this history, no setting makes jobs wait."
        : "Nothing to change: no setting that was tried makes these jobs end sooner.";
  }

  @Override
  String sections() {
    List<String> verdict = verdict();
    String rest =
        verdict.size() == 1
            ? ""
            : "<section><ul>\n"
                + Template.items(verdict.subList(1, verdict.size()))
                + "\n</ul></section>\n";
    return rest + texts().map(AdviceText::toHtml).collect(Collectors.joining());
  }

  @Override
  List<String> method() {
    return List.of(
        "These figures are simulated. A real ResourceManager ran the history on a virtual clock, in "
            + Words.count(findings.replays(), "replay")
            + ".",
        "A job's time runs from its submission to the end of its last container. Sizes of job are ranks by work.",
        "Each container runs for its recorded duration, on any node and beside any neighbour. Preemption,"
            + " locality, labels, load and failures play no part.");
  }
}

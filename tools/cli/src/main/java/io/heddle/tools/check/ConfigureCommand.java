package io.heddle.tools.check;

import io.heddle.tools.report.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code heddle configure}. */
@Command(
    name = "configure",
    description =
        "Prints the edits that install a stage into a folder's files, or take it out, as a diff for"
            + " patch -p1. It changes nothing.")
public final class ConfigureCommand implements Callable<Integer> {
  @Spec CommandSpec command = CommandSpec.create();

  @Mixin ConfFolderParameter conf = new ConfFolderParameter();

  @Option(
      names = "--stage",
      paramLabel = "STAGE",
      description = "One of ${COMPLETION-CANDIDATES}; by default, ${DEFAULT-VALUE}.")
  Stage stage = Stage.SCHEDULER;

  @Option(names = "--remove", description = "Take the stage out.")
  boolean remove;

  @Override
  public Integer call() throws IOException {
    PrintWriter err = command.commandLine().getErr();
    try {
      return configure(err);
    } catch (BrokenFileException e) {
      err.println(Terminal.line("heddle: " + e.getMessage()));
      return 1;
    }
  }

  private int configure(PrintWriter err) throws BrokenFileException, IOException {
    Path folder = conf.get(command.commandLine());
    SchedulerRules scheduler = new SchedulerRules(new ConfFolder(folder, unused -> {}));
    Map<String, Optional<String>> changes = changes(scheduler);
    if (changes.isEmpty()) {
      err.println(
          "Nothing to change: the stage "
              + stage
              + (remove ? " is not" : " is already")
              + " in these files.");
      return 0;
    }
    FolderEdit edit = new FolderEdit(folder, scheduler.keys(), changes);
    Findings findings = new Findings();
    ConfFolder edited = new ConfFolder(folder, edit.contents(), findings);
    Keys after = new SchedulerRules(edited).keys();
    requireInForce(changes, after);
    findings.check(edited);
    if (findings.hasErrors()) {
      findings.print(err);
      err.println(
          "heddle: with the edits, these files would not pass the check; correct them first");
      return 1;
    }
    // As bytes, since a writer would change the encoding of the lines that patch must find.
    System.out.write(edit.diff());
    System.out.flush();
    err.print("With these edits, heddle check finds:\n");
    findings.print(err);
    List<String> steps = DrainSteps.between(scheduler.keys(), after);
    if (!steps.isEmpty()) {
      err.println("On a running cluster, do not apply these edits yet. First:");
      for (int step = 0; step < steps.size(); step++) {
        err.println("  " + (step + 1) + ". " + steps.get(step));
      }
      err.println("If that changes a file, run this command again for a diff that fits.");
    }
    if (remove && stage == Stage.INTERCEPTOR) {
      err.println("The listener goes too. To go on measuring use, add it with --stage listener.");
    }
    err.println(
        remove
            ? "Apply them with patch -p1 in that folder. Restart the daemons before you delete a jar."
            : "Apply them with patch -p1 in that folder. Then give "
                + stage.jar
                + "'s jar to, and restart, "
                + stage.daemons
                + ".");
    return 0;
  }

  private Map<String, Optional<String>> changes(SchedulerRules scheduler)
      throws BrokenFileException {
    Keys keys = scheduler.keys();
    if (!remove && scheduler.isOtherScheduler()) {
      throw refusal(
          keys,
          YarnConfiguration.RM_SCHEDULER,
          "this stage needs the Capacity Scheduler; move your queues to that first");
    }
    KeyChanges changes = new KeyChanges(keys);
    if (remove) {
      stage.remove(changes);
    } else {
      stage.install(changes);
    }
    if (stage == Stage.POLICIES && SchedulerRules.hasStore(keys)) {
      throw refusal(
          keys,
          YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS,
          "with a configuration store, capacity-scheduler.xml is not read; change policies with yarn schedulerconf, as docs/install.md shows");
    }
    return changes.changes();
  }

  /** Guards against a form of XML that the editor does not know, such as a name in an entity. */
  private static void requireInForce(Map<String, Optional<String>> changes, Keys edited)
      throws BrokenFileException {
    for (Map.Entry<String, Optional<String>> change : changes.entrySet()) {
      String key = change.getKey();
      if (!Optional.ofNullable(edited.inForce().get(key))
          .map(Property::value)
          .equals(change.getValue())) {
        throw refusal(
            edited,
            key,
            key
                + " is written in a form that cannot be edited; "
                + change.getValue().map(value -> "set it to " + value).orElse("remove it")
                + " by hand, or, "
                + XmlEditor.IF_UTF_16);
      }
    }
  }

  private static BrokenFileException refusal(Keys keys, String key, String cause) {
    return new BrokenFileException(keys.placeOf(key), cause);
  }
}

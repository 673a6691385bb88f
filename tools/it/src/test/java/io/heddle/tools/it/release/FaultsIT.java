package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heddle.tools.Heddle;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class FaultsIT {
  @Test
  void runningJobsSurviveEveryFault() throws IOException {
    List<String> command = new ArrayList<>(List.of("bench", "faults", "--tez=" + FrameworksIT.TEZ));
    boolean upgrade = EarlierRelease.isInHistory();
    if (upgrade) {
      command.add("--earlier=" + EarlierRelease.jars());
    }
    StringWriter output = new StringWriter();
    PrintWriter both = new PrintWriter(output);

    int exit =
        Heddle.commandLine().setOut(both).setErr(both).execute(command.toArray(String[]::new));

    System.out.println(output);
    assertThat(output.toString())
        .contains(upgrade ? "14 of 14 faults survived" : "13 of 13 faults survived");
    assertThat(exit).isZero();
    assumeTrue(
        upgrade, "The upgrade was left out: this copy has no commit " + EarlierRelease.COMMIT);
  }
}

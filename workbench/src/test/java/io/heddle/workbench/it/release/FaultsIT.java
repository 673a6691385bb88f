package io.heddle.workbench.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.Heddle;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class FaultsIT {
  @Test
  void runningJobsSurviveEveryFault() {
    StringWriter output = new StringWriter();
    PrintWriter both = new PrintWriter(output);

    int exit = Heddle.commandLine().setOut(both).setErr(both).execute("bench", "faults");

    System.out.println(output);
    assertThat(output.toString()).contains("7 of 7 faults survived");
    assertThat(exit).isZero();
  }
}

package io.heddle.tools.autoscale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.autoscale.Program.Result;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.local.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecutableTest {
  @TempDir Path folder;

  private Path script(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("my script"), "#!/bin/sh\n" + text);
    assertThat(file.toFile().setExecutable(true)).isTrue();
    return file;
  }

  private static Result run(String command, int seconds, String... hosts) {
    Program.Run run =
        Executable.parse(command, Duration.ofSeconds(seconds))
            .start(List.of(hosts), Map.of("HEDDLE_RACK", "/r"));
    Await.until("the command to end", () -> run.poll().isPresent());
    return run.poll().orElseThrow().result();
  }

  @Test
  void wordsReachTheProgramAsTheyAre() throws IOException {
    Path script = script("cat; printf '%s\\n' \"$@\" $HEDDLE_RACK > \"$0.out\"");

    assertThat(run("'" + script + "' --tag=\"a 'b'\" $HOME * ''", 60, "$(id)", "x y"))
        .isEqualTo(Result.SUCCEEDED);
    assertThat(Files.readAllLines(Path.of(script + ".out")))
        .containsExactly("--tag=a 'b'", "$HOME", "*", "", "$(id)", "x y", "/r");
  }

  @Test
  void oneThatHangsIsKilledWithItsChildren() throws IOException {
    Path script = script("trap '' TERM; sleep 600 & echo $! > \"$0.pid\"; wait");

    assertThat(run(script.toString(), 2)).isEqualTo(Result.KILLED);
    Path child = Path.of(script + ".pid");
    assertThat(child).isNotEmptyFile();
    Await.until("its child to end", () -> Processes.in(child).isEmpty());
  }

  @Test
  void anExitCodeIsAFailure() throws IOException {
    assertThat(run(script("exit 255").toString(), 60)).isEqualTo(Result.FAILED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '!',
      value = {
        "' '              ! is empty",
        "no-such-program  ! no executable file on the PATH",
        "true \"a         ! quote that is not closed",
        "true && true     ! no shell runs it",
        "true >>log       ! no shell runs it"
      })
  void refuses(String command, String cause) {
    assertThatThrownBy(() -> Executable.parse(command, Duration.ZERO)).hasMessageContaining(cause);
  }
}

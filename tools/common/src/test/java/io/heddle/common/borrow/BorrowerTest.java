package io.heddle.common.borrow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BorrowerTest {
  private record One(
      String name, int gb, boolean isRunning, int applicationPriority, int priority, long ageMillis)
      implements Borrower {}

  /**
   * Each is its name, GB in use, application's priority, own priority and age. A name with ? does
   * not run yet.
   */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "the youngest,                      4, a 4 0 1 9; b 4 0 1 2,              b",
    "the less urgent container,         4, a 4 0 5 9; b 4 0 1 2,              a",
    "the lower application before that, 4, a 4 7 5 1; b 4 0 1 9,              b",
    "as many as it takes,               5, a 4 0 1 1; b 4 0 1 2; c 4 0 1 3,   ab",
    "all if that is not enough,        99, a 4 0 1 1; b 4 0 1 2,              ab",
    "a small one is spared,             6, a 1 0 1 1; b 8 0 1 2,              b",
    "one that has not started is not,   4, ? 4 0 1 1; b 4 0 1 2,              ?b",
    "none for nothing,                  0, a 4 0 1 1,                         ''"
  })
  void chooses(String name, int needed, String containers, String victims) {
    List<One> all = new ArrayList<>();
    for (String container : containers.split("; ", -1)) {
      String[] fields = container.split(" ", -1);
      int[] numbers = Arrays.stream(fields).skip(1).mapToInt(Integer::parseInt).toArray();
      all.add(
          new One(
              fields[0], numbers[0], !fields[0].equals("?"), numbers[1], numbers[2], numbers[3]));
    }

    assertThat(
            Borrower.toCover(all, needed, One::gb, 0, one -> 0).stream()
                .map(One::name)
                .collect(Collectors.joining()))
        .isEqualTo(victims);
  }
}

package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fixed set. To keep a story, save what the command prints in {@code resources/stories}. */
class StoriesTest {
  @ParameterizedTest
  @ValueSource(
      longs = {
        1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
        29, 30, 32, 33, 34
      })
  void aSeedsStoryPassesEveryCheck(long seed) {
    Story story = StoryDraw.of(seed);

    assertThat(Trial.of(story)).as("%s", story).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("saved")
  void aSavedStoryPassesEveryCheck(Path file) throws IOException {
    assertThat(Trial.of(Story.parse(Files.readString(file)))).isEmpty();
  }

  static List<Path> saved() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/stories"))) {
      return files.sorted().toList();
    }
  }
}

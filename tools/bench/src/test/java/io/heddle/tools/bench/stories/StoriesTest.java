package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The fixed set. To keep a story, save what the command prints in {@code resources/stories}. */
class StoriesTest {
  @ParameterizedTest
  @MethodSource("seeds")
  void aSeedsStoryPassesEveryCheck(long seed) {
    Story story = StoryDraw.of(seed);

    assertThat(Trial.of(story)).as("%s", story).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("saved")
  void aSavedStoryPassesEveryCheck(Path file) throws IOException {
    assertThat(Trial.of(Story.parse(Files.readString(file)))).isEmpty();
  }

  /** The first ones, and some that have shown a fault of which there is no short story. */
  static LongStream seeds() {
    return LongStream.concat(
        LongStream.rangeClosed(1, 20),
        LongStream.of(
            2029, 2149, 2158, 2213, 2270, 2299, 2330, 2390, 2491, 2829, 3329, 3331, 10346, 20184,
            40415, 52054, 53854, 55311, 55448, 60495, 5022800));
  }

  static List<Path> saved() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/stories"))) {
      return files.sorted().toList();
    }
  }
}

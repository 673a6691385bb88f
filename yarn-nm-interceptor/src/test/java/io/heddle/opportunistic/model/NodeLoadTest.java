package io.heddle.opportunistic.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeLoadTest {
  private static final Site SITE = new Site("h:1", "h", "/r", "", false);

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // A node with 4096 MB, 6 vcores and a queue limit of 2; every container has 1 vcore.
    "the last that fits,          3, 1024, 1024, 0",
    "the first to queue,          4, 1024, 1024, 1",
    "the last to queue,           5, 1024, 1024, 2",
    "past the limit,              6, 1024, 1024, 2147483647",
    "queues for a vcore,          6,  128,  128, 1",
    "larger than the node,        0,    0, 4097, 2147483647",
    "could make three small wait, 3, 1024, 4096, 2147483647"
  })
  void queueLength(String name, int present, long presentMb, long askedMb, int expected) {
    NodeLoad load = new NodeLoad(SITE, new Size(4096, 6), 2);
    for (int i = 0; i < present; i++) {
      load = load.plus(new Size(presentMb, 1));
    }

    assertThat(load.queueWith(new Size(askedMb, 1))).isEqualTo(expected);
  }

  @Property(seed = "11", tries = 3000)
  void noOrderOfLaunchesMakesALongerQueueThanPromised(@ForAll long seed) {
    Random random = new Random(seed);
    Size room = new Size(512L * (4 + random.nextInt(20)), 3 + random.nextInt(12));
    NodeLoad load = new NodeLoad(SITE, room, random.nextInt(6));
    List<Size> admitted = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      Size size = new Size(512L * (1 + random.nextInt(4)), random.nextInt(3));
      int promised = load.queueWith(size);
      if (promised != NodeLoad.NO_ROOM) {
        load = load.plus(size);
        admitted.add(size);
        Collections.shuffle(admitted, random);
        assertThat(firstInFirstOutQueue(admitted, room)).isLessThanOrEqualTo(promised);
        assertThat(promised).isLessThanOrEqualTo(load.queueLimit);
      }
    }
    assertThat(admitted).isNotEmpty();
  }

  private static int firstInFirstOutQueue(List<Size> launches, Size room) {
    Size used = Size.ZERO;
    for (int started = 0; started < launches.size(); started++) {
      used = used.plus(launches.get(started));
      if (!used.fitsIn(room)) {
        return launches.size() - started;
      }
    }
    return 0;
  }
}

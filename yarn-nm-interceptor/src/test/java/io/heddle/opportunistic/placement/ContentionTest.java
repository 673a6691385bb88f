package io.heddle.opportunistic.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Sample;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * 50 NodeManagers place on 1,000 nodes at 80% load, each from a sample that is a second old. They
 * must not all go for the same room.
 */
class ContentionTest {
  private static final int NODES = 1000;
  private static final int MANAGERS = 50;
  private static final int SLOTS = 4;
  private static final Size SLOT = new Size(1024, 1);
  private static final Rules RULES = new Rules(SLOT, SLOT, false, "", Set.of());
  private static final AskKey KEY = new AskKey(1, 0, SLOT);

  private final Random random = new Random(31);
  private final int[] used = new int[NODES];
  private final List<Integer> running = new ArrayList<>();
  private long now;
  private int nextProbe;

  @Test
  void nearlyEveryContainerRunsAtOnceFromItsFirstCall() {
    List<ClusterView> views =
        Stream.generate(() -> new ClusterView(() -> now, new Random(random.nextLong())))
            .limit(MANAGERS)
            .toList();
    while (running.size() < 0.8 * NODES * SLOTS) {
      start(random.nextInt(NODES));
    }
    views.forEach(view -> view.learn(sample(), List.of(), List.of()));
    int asked = 0;
    int missed = 0;
    for (int call = 0; call < 20 * MANAGERS; call++, now += 1000 / MANAGERS) {
      // On average six containers a call, which replaces a tenth of all each second.
      int count = random.nextInt(8) < 5 ? 1 + random.nextInt(20) : 0;
      while (running.size() > 0.8 * NODES * SLOTS) {
        used[running.remove(random.nextInt(running.size()))]--;
      }
      ClusterView view = views.get(call % MANAGERS);
      AskBook book = AskBook.EMPTY.with(List.of(new Ask(KEY, "*", count, true, null)));
      List<Placement> placed = view.place(new Placer(book, RULES, Set.of(), Set.of(), 1000));
      int wanted = count;
      for (Placement one : placed) {
        wanted -= wanted > 0 && start(Integer.parseInt(one.site.id)) ? 1 : 0;
      }
      view.learn(sample(), placed, List.of());
      asked += count;
      missed += wanted;
    }

    assertThat(missed).as("of %d", asked).isLessThan(asked / 200);
  }

  private boolean start(int node) {
    if (used[node] == SLOTS) {
      return false;
    }
    used[node]++;
    return running.add(node);
  }

  /** The roomier half of the next 256 nodes, as the processor picks them. */
  private Sample sample() {
    return new Sample(
        Stream.generate(() -> nextProbe++ % NODES)
            .limit(256)
            .sorted(Comparator.comparingInt(node -> used[node]))
            .limit(128)
            .map(this::loadOf)
            .toList(),
        false);
  }

  private NodeLoad loadOf(int node) {
    NodeLoad load =
        new NodeLoad(
            new Site("" + node, "" + node, "/r", "", false), new Size(SLOTS * 1024, SLOTS), 5);
    for (int i = 0; i < used[node]; i++) {
      load = load.plus(SLOT);
    }
    return load;
  }
}

package io.heddle.opportunistic.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.hadoop.Conversions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.junit.jupiter.api.Test;

class RulesTest {
  /** Hadoop's calculators are the reference. */
  @Property(seed = "12")
  void sizesAreNormalisedAsHadoopDoes(
      @ForAll @IntRange(max = 9000) int memory,
      @ForAll @IntRange(max = 9) int vcores,
      @ForAll @IntRange(min = 1, max = 1500) int minimumMb,
      @ForAll @IntRange(min = 1, max = 3) int minimumVcores,
      @ForAll boolean memoryOnly) {
    Resource minimum = Resource.newInstance(minimumMb, minimumVcores);
    Resource maximum = Resource.newInstance(9000, 9);
    ResourceCalculator calculator =
        memoryOnly ? new DefaultResourceCalculator() : new DominantResourceCalculator();
    Rules rules =
        new Rules(
            Conversions.toSize(minimum), Conversions.toSize(maximum), memoryOnly, "", Set.of());

    assertThat(rules.normalise(new Size(memory, vcores)))
        .isEqualTo(
            Conversions.toSize(
                calculator.normalize(
                    Resource.newInstance(memory, vcores), minimum, maximum, minimum)));
  }

  @Test
  void sizesOutOfRangeAreNeverResized() {
    Rules rules = new Rules(new Size(128, 1), new Size(4096, 4), true, "", Set.of());

    assertThat(
            List.of(
                new Size(4097, 1),
                new Size(-5, 1),
                new Size(128, 5),
                new Size(128, 1, Map.of("gpu", 1L))))
        .allMatch(size -> rules.normalise(size) == null);
  }
}

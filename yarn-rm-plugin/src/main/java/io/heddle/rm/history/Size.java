package io.heddle.rm.history;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** The amounts of one container, or of several together. */
@InterfaceAudience.Private
public final class Size {
  public static final Size NONE = new Size(0, 0, 0);

  public final long mb;
  public final long vcores;
  public final long gpus;

  public Size(long mb, long vcores, long gpus) {
    this.mb = mb;
    this.vcores = vcores;
    this.gpus = gpus;
  }

  public Size plus(Size other) {
    return new Size(mb + other.mb, vcores + other.vcores, gpus + other.gpus);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Size
        && mb == ((Size) other).mb
        && vcores == ((Size) other).vcores
        && gpus == ((Size) other).gpus;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((mb * 31 + vcores) * 31 + gpus);
  }

  @Override
  public String toString() {
    return mb + " MB, " + vcores + " vcores, " + gpus + " GPUs";
  }
}

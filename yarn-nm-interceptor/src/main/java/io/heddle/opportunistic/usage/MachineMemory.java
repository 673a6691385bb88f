package io.heddle.opportunistic.usage;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.classification.InterfaceAudience;

/** The machine's memory, as of the latest {@link #read}. For one thread at a time. */
@InterfaceAudience.Private
public final class MachineMemory {
  private static final String AVAILABLE = "\nMemAvailable:";

  private final File meminfo;
  private final ProcFile reader = new ProcFile();
  private String text = "";

  public MachineMemory(File proc) {
    meminfo = new File(proc, "meminfo");
  }

  public MachineMemory read() throws IOException {
    text = reader.read(meminfo);
    if (!text.contains(AVAILABLE)) {
      throw new IOException(meminfo + " has no MemAvailable, which Linux has had since 3.14");
    }
    return this;
  }

  public long totalMb() {
    return ProcFile.after("MemTotal:", text) / 1024;
  }

  /** What the kernel could not free for a process, so without the page cache. */
  public long usedMb() {
    return totalMb() - ProcFile.after(AVAILABLE, text) / 1024;
  }

  /** What all processes hold. Unlike {@link #usedMb}, it shows even a small rise at once. */
  public long processesMb() {
    return (ProcFile.after("\nAnonPages:", text) + ProcFile.after("\nShmem:", text)) / 1024;
  }
}

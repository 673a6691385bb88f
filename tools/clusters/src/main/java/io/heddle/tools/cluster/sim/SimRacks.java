package io.heddle.tools.cluster.sim;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.net.DNSToSwitchMapping;
import org.apache.hadoop.net.NetworkTopology;

/**
 * Names synthetic hosts and resolves their racks. A name is a loopback address that encodes the
 * rack, because Hadoop caches each name's rack for the life of the JVM.
 */
public final class SimRacks implements DNSToSwitchMapping {
  public static final int MAX_HOSTS_PER_RACK = 250;
  public static final int MAX_RACKS = 50_000;
  private static final Pattern HOST = Pattern.compile("127\\.([1-9]\\d*)\\.(\\d+)\\.\\d+");

  /** The name of the host at {@code slot} of {@code rack}, both counted from 0. */
  public static String host(int rack, int slot) {
    if (rack < 0 || rack >= MAX_RACKS || slot < 0 || slot >= MAX_HOSTS_PER_RACK) {
      throw new IllegalArgumentException("There is no slot " + slot + " in rack " + rack);
    }
    return "127." + (1 + rack / 256) + "." + rack % 256 + "." + (1 + slot);
  }

  /** {@code /rack-N} for a name from {@link #host}; the default rack for any other. */
  public static String rackOf(String host) {
    Matcher name = HOST.matcher(host);
    if (!name.matches()) {
      return NetworkTopology.DEFAULT_RACK;
    }
    int high = Integer.parseInt(name.group(1)) - 1;
    return "/rack-" + (high * 256 + Integer.parseInt(name.group(2)));
  }

  @Override
  public List<String> resolve(List<String> names) {
    return names.stream().map(SimRacks::rackOf).toList();
  }

  @Override
  public void reloadCachedMappings() {}

  @Override
  public void reloadCachedMappings(List<String> names) {}
}

package io.heddle.tools.java8;

import io.heddle.tools.cluster.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import sun.net.spi.nameservice.NameService;
import sun.net.spi.nameservice.NameServiceDescriptor;

/** Resolves names from the file that {@link Loopback} writes, as later Javas do by themselves. */
public final class HostsFile implements NameServiceDescriptor, NameService {
  @Override
  public NameService createNameService() {
    return this;
  }

  /** For each lookup, since the file may be written after the resolver was chosen. */
  private static Map<String, byte[]> read() {
    Map<String, byte[]> hosts = new LinkedHashMap<>();
    try {
      for (String line :
          Files.readAllLines(Paths.get(System.getProperty(Loopback.HOSTS_PROPERTY)))) {
        String[] fields = line.split("[. ]", 5);
        byte[] address = new byte[4];
        for (int i = 0; i < address.length; i++) {
          address[i] = (byte) Integer.parseInt(fields[i]);
        }
        hosts.put(fields[4], address);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return hosts;
  }

  @Override
  public InetAddress[] lookupAllHostAddr(String host) throws UnknownHostException {
    byte[] address = read().get(host);
    if (address == null) {
      throw new UnknownHostException(host);
    }
    return new InetAddress[] {InetAddress.getByAddress(host, address)};
  }

  @Override
  public String getHostByAddr(byte[] address) throws UnknownHostException {
    return read().entrySet().stream()
        .filter(host -> Arrays.equals(host.getValue(), address))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElseThrow(() -> new UnknownHostException(Arrays.toString(address)));
  }

  @Override
  public String getProviderName() {
    return "hosts";
  }

  @Override
  public String getType() {
    return "file";
  }
}

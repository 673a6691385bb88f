package sun.net.spi.nameservice;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** Resolves names and addresses. */
public interface NameService {
  InetAddress[] lookupAllHostAddr(String host) throws UnknownHostException;

  String getHostByAddr(byte[] address) throws UnknownHostException;
}

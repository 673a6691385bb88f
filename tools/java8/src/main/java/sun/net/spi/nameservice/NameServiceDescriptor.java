package sun.net.spi.nameservice;

/** Offers a {@link NameService}, which a system property chooses by type and name. */
public interface NameServiceDescriptor {
  NameService createNameService();

  String getProviderName();

  String getType();
}

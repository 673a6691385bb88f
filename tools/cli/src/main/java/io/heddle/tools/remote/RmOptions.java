package io.heddle.tools.remote;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.report.Terminal;
import java.net.URI;
import java.net.URISyntaxException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of a command that asks a running ResourceManager. */
public final class RmOptions {
  public static final String RM = "--rm";

  @Option(
      names = RM,
      required = true,
      paramLabel = "URL",
      converter = Address.class,
      description = "A ResourceManager's web address, such as http://rm:8088. A standby will do.")
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  URI address;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description =
          "Who asks, under simple authentication; by default, you. Kerberos uses kinit's ticket.")
  String user = System.getProperty("user.name");

  public RmClient client() {
    if (user.isBlank()) {
      throw new ClusterException("--user is empty; give a name, or leave it out");
    }
    return new RmClient(address, user);
  }

  /** Takes an address without its scheme too, and that of any of the ResourceManager's pages. */
  static final class Address implements ITypeConverter<URI> {
    @Override
    public URI convert(String text) {
      String given = text.strip();
      try {
        URI url = new URI(given.contains("://") ? given : "http://" + given);
        if (url.getScheme() != null
            && url.getScheme().matches("(?i)https?")
            && url.getRawAuthority() != null
            && url.getRawUserInfo() == null
            && url.getPort() <= 0xFFFF) {
          // What is left is the path of a gateway in front of the ResourceManager.
          String path = url.getRawPath().replaceFirst("/(cluster|heddle|ui2|ws/v1)(/.*)?$|/+$", "");
          return new URI(url.getScheme() + "://" + url.getRawAuthority() + path + "/");
        }
      } catch (URISyntaxException e) {
        throw notAnAddress(text);
      }
      throw notAnAddress(text);
    }

    private static TypeConversionException notAnAddress(String text) {
      return new TypeConversionException(
          "'" + Terminal.line(text) + "' is not of the form http://host:8088 or https://host:8090");
    }
  }
}

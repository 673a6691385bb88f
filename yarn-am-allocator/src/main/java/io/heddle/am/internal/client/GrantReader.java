package io.heddle.am.internal.client;

import io.heddle.am.internal.model.Grant;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a grant's expiry from its token, since the RM's setting for it is not known here. */
@InterfaceAudience.Private
public final class GrantReader {
  private static final Logger LOG = LoggerFactory.getLogger(GrantReader.class);

  private GrantReader() {}

  public static Grant read(Container container, long now) {
    long left = YarnConfiguration.DEFAULT_RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS;
    long issuer = 0;
    Token token = container.getContainerToken();
    if (token != null) {
      try {
        ContainerTokenIdentifier identifier = decode(token);
        long life = identifier.getExpiryTimeStamp() - identifier.getCreationTime();
        // The first bound holds when this host's clock is behind the RM's.
        left = Math.min(life, identifier.getExpiryTimeStamp() - System.currentTimeMillis());
        issuer = identifier.getRMIdentifier();
      } catch (IOException e) {
        LOG.debug("Cannot read the token of {}; assuming the default expiry", container.getId(), e);
      }
    }
    // A fifth of what is left is kept for the launch.
    return new Grant(container, now + left - Math.max(0, left) / 5, issuer);
  }

  private static ContainerTokenIdentifier decode(Token token) throws IOException {
    ByteBuffer buffer = token.getIdentifier().duplicate();
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    ContainerTokenIdentifier identifier = new ContainerTokenIdentifier();
    identifier.readFields(new DataInputStream(new ByteArrayInputStream(bytes)));
    return identifier;
  }
}

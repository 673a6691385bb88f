package io.heddle.opportunistic.hadoop;

import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Encoder;
import io.heddle.opportunistic.wire.Envelope;
import io.heddle.opportunistic.wire.Proposal;
import java.security.MessageDigest;
import javax.crypto.SecretKey;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.records.MasterKey;

/**
 * Signs with one container token master key, a secret of the ResourceManager and NodeManagers. As a
 * {@link SecretManager} it uses whatever algorithm Hadoop is set to.
 */
@InterfaceAudience.Private
public final class Signer extends SecretManager<ContainerTokenIdentifier> {
  private final int keyId;
  private final SecretKey secret;

  public Signer(MasterKey key) {
    this.keyId = key.getKeyId();
    this.secret = createSecretKey(Conversions.toBytes(key.getBytes()));
  }

  /** The id that tokens signed with this key must name. */
  public int keyId() {
    return keyId;
  }

  /** The password of an encoded token identifier. */
  public byte[] passwordOf(byte[] identifier) {
    return createPassword(identifier, secret);
  }

  /** Whether a token was signed with this key. */
  public boolean signed(Proposal proposal) {
    return MessageDigest.isEqual(passwordOf(proposal.tokenIdentifier), proposal.tokenPassword);
  }

  /** Whether a call was sealed with this key, for this attempt. */
  public boolean signed(Envelope envelope, ApplicationAttemptId attempt) {
    return MessageDigest.isEqual(signatureOf(envelope.body, attempt), envelope.signature);
  }

  /** A call's bytes, signed for one attempt. */
  public byte[] seal(Call call, ApplicationAttemptId attempt) {
    byte[] body = call.encode();
    return new Envelope(signatureOf(body, attempt), body).encode();
  }

  private byte[] signatureOf(byte[] body, ApplicationAttemptId attempt) {
    // No protobuf message starts with a zero, so a signature is never a token's password.
    return passwordOf(new Encoder().number(0).text(attempt.toString()).bytes(body).toBytes());
  }

  @Override
  protected byte[] createPassword(ContainerTokenIdentifier identifier) {
    return passwordOf(identifier.getBytes());
  }

  @Override
  public byte[] retrievePassword(ContainerTokenIdentifier identifier) {
    return createPassword(identifier);
  }

  @Override
  public ContainerTokenIdentifier createIdentifier() {
    return new ContainerTokenIdentifier();
  }
}

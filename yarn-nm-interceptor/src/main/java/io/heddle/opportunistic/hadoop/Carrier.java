package io.heddle.opportunistic.hadoop;

import io.heddle.opportunistic.wire.Envelope;
import io.heddle.opportunistic.wire.MalformedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.AllocateRequestPBImpl;
import org.apache.hadoop.yarn.api.protocolrecords.impl.pb.RegisterApplicationMasterRequestPBImpl;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.AllocateRequestProto;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.RegisterApplicationMasterRequestProto;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;

/**
 * Puts Heddle's messages into the AM protocol, and takes them out.
 *
 * <p>A call travels as a protobuf field that Hadoop does not define, which a ResourceManager
 * without the processor ignores. A processor can only fill in a response that it is given, so a
 * reply travels as an NM token of its own kind, and only ever in answer to a call.
 */
@InterfaceAudience.Private
public final class Carrier {
  private static final int FIELD = 0x48_44_4C;
  private static final String REPLY_KIND = "HEDDLE_OPPORTUNISTIC_REPLY";

  private Carrier() {}

  /** Sends a message both ways in memory, and says what is wrong if this Hadoop cannot carry it. */
  public static Optional<String> selfTest() {
    byte[] message = {1};
    try {
      AllocateResponse response = Records.newRecord(AllocateResponse.class);
      addReply(response, message, Collections.emptyList());
      boolean carried =
          Arrays.equals(message, takeReply(response))
              && Arrays.equals(
                  message, callIn(withCall(Records.newRecord(AllocateRequest.class), message)))
              && Arrays.equals(
                  message,
                  callIn(
                      withCall(
                          Records.newRecord(RegisterApplicationMasterRequest.class), message)));
      return carried ? Optional.empty() : Optional.of("its records drop Heddle's messages");
    } catch (MalformedException | RuntimeException | LinkageError e) {
      return Optional.of(e.toString());
    }
  }

  /** A copy of a registration with this call in place of any other. */
  public static RegisterApplicationMasterRequest withCall(
      RegisterApplicationMasterRequest request, byte[] call) {
    return new RegisterApplicationMasterRequestPBImpl(
        (RegisterApplicationMasterRequestProto) withField(protoOf(request), call));
  }

  /** A copy of a request with this call, or none, in place of any other. */
  public static AllocateRequest withCall(AllocateRequest request, byte @Nullable [] call) {
    return new AllocateRequestPBImpl((AllocateRequestProto) withField(protoOf(request), call));
  }

  /** The request as it is, or a copy without the call that an AM put into it. */
  public static AllocateRequest withoutCall(AllocateRequest request) {
    return protoOf(request).getUnknownFields().hasField(FIELD) ? withCall(request, null) : request;
  }

  /** The call in a registration, if any. */
  public static byte @Nullable [] callIn(RegisterApplicationMasterRequest request)
      throws MalformedException {
    return fieldOf(protoOf(request));
  }

  /** The call in a request, if any. */
  public static byte @Nullable [] callIn(AllocateRequest request) throws MalformedException {
    return fieldOf(protoOf(request));
  }

  /** Adds a reply to the answer to a registration. */
  public static void addReply(RegisterApplicationMasterResponse response, byte[] reply) {
    List<NMToken> tokens = new ArrayList<>(response.getNMTokensFromPreviousAttempts());
    tokens.add(asToken(reply));
    response.setNMTokensFromPreviousAttempts(tokens);
  }

  /** Adds a reply to an answer, along with real NM tokens. */
  public static void addReply(AllocateResponse response, byte[] reply, List<NMToken> nmTokens) {
    List<NMToken> tokens = new ArrayList<>(nmTokens);
    tokens.add(asToken(reply));
    addTokens(response, tokens);
  }

  /** Adds NM tokens to an answer. */
  public static void addTokens(AllocateResponse response, List<NMToken> more) {
    List<NMToken> tokens = new ArrayList<>(response.getNMTokens());
    tokens.addAll(more);
    replaceTokens(response, tokens);
  }

  /** Removes the reply, if any, from the answer to a registration. */
  public static byte @Nullable [] takeReply(RegisterApplicationMasterResponse response) {
    List<NMToken> tokens = new ArrayList<>(response.getNMTokensFromPreviousAttempts());
    byte[] reply = takeReply(tokens);
    if (reply != null) {
      response.setNMTokensFromPreviousAttempts(tokens);
    }
    return reply;
  }

  /** Removes the reply, if any, from an answer. */
  public static byte @Nullable [] takeReply(AllocateResponse response) {
    List<NMToken> tokens = new ArrayList<>(response.getNMTokens());
    byte[] reply = takeReply(tokens);
    if (reply != null) {
      replaceTokens(response, tokens);
    }
    return reply;
  }

  private static byte @Nullable [] takeReply(List<NMToken> tokens) {
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i).getToken();
      if (token != null && REPLY_KIND.equals(token.getKind())) {
        tokens.remove(i);
        return Conversions.toBytes(token.getIdentifier());
      }
    }
    return null;
  }

  private static void replaceTokens(AllocateResponse response, List<NMToken> tokens) {
    // The setter appends, unless it is given nothing.
    response.setNMTokens(Collections.emptyList());
    response.setNMTokens(tokens);
  }

  private static NMToken asToken(byte[] reply) {
    return NMToken.newInstance(
        NodeId.newInstance("heddle.invalid", 0),
        Token.newInstance(reply, REPLY_KIND, new byte[0], ""));
  }

  // Protobuf is reached through its interfaces: the generated classes differ between releases.
  private static Message protoOf(AllocateRequest request) {
    return ((AllocateRequestPBImpl) request).getProto();
  }

  private static Message protoOf(RegisterApplicationMasterRequest request) {
    return ((RegisterApplicationMasterRequestPBImpl) request).getProto();
  }

  private static Message withField(Message message, byte @Nullable [] value) {
    UnknownFieldSet.Builder fields =
        UnknownFieldSet.newBuilder(message.getUnknownFields()).clearField(FIELD);
    if (value != null) {
      fields.addField(
          FIELD,
          UnknownFieldSet.Field.newBuilder()
              .addLengthDelimited(ByteString.copyFrom(value))
              .build());
    }
    return message.toBuilder().setUnknownFields(fields.build()).build();
  }

  private static byte @Nullable [] fieldOf(Message message) throws MalformedException {
    if (!message.getUnknownFields().hasField(FIELD)) {
      return null;
    }
    List<ByteString> values = message.getUnknownFields().getField(FIELD).getLengthDelimitedList();
    if (values.size() != 1) {
      throw new MalformedException("the request holds " + values.size() + " messages, not one");
    }
    Envelope.checkLength(values.get(0).size());
    return values.get(0).toByteArray();
  }
}

package io.heddle.common.hadoop;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.NodeUse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.Message;
import org.apache.hadoop.thirdparty.protobuf.UnknownFieldSet;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.proto.YarnServerCommonProtos.NodeHealthStatusProto;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.impl.pb.NodeHealthStatusPBImpl;
import org.jspecify.annotations.Nullable;

/**
 * Puts a report into a heartbeat, and takes it out. It travels in the node's health status, as a
 * protobuf field that Hadoop does not define. A stock ResourceManager ignores it.
 */
@InterfaceAudience.Private
public final class UseCarrier {
  private static final int FIELD = 0x48_44_55;

  private UseCarrier() {}

  /** A copy of the status, with this report in place of any other. */
  public static NodeHealthStatus with(NodeHealthStatus status, NodeUse use) throws IOException {
    UnknownFieldSet.Field field =
        UnknownFieldSet.Field.newBuilder().addLengthDelimited(UseCodec.encode(use)).build();
    UnknownFieldSet fields = UnknownFieldSet.newBuilder().addField(FIELD, field).build();
    return new NodeHealthStatusPBImpl(
        (NodeHealthStatusProto) protoOf(status).toBuilder().setUnknownFields(fields).build());
  }

  /**
   * The report in a status, if any.
   *
   * @throws IOException if this release cannot read it
   */
  public static @Nullable NodeUse in(NodeHealthStatus status) throws IOException {
    List<ByteString> values = valuesIn(status);
    if (values.size() > 1) {
      throw new IOException("the heartbeat holds " + values.size() + " reports, not one");
    }
    return values.isEmpty() ? null : UseCodec.decode(values.get(0));
  }

  /**
   * The report that {@link #in} has read, kept as bytes until it is wanted again. Most never are,
   * and their many small objects would cost the collector more than their reading did.
   */
  public static Supplier<NodeUse> kept(NodeHealthStatus status) {
    ByteString bytes = valuesIn(status).get(0);
    return new Supplier<NodeUse>() {
      private @Nullable NodeUse read;

      @Override
      public synchronized NodeUse get() {
        try {
          read = read == null ? UseCodec.decode(bytes) : read;
          return read;
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }

  private static List<ByteString> valuesIn(NodeHealthStatus status) {
    return protoOf(status).getUnknownFields().getField(FIELD).getLengthDelimitedList();
  }

  public static ApplicationId idOf(ApplicationUse app) {
    return ApplicationId.newInstance(app.clusterTimestamp, app.id);
  }

  public static ContainerId idOf(ApplicationUse app, ContainerUse container) {
    return ContainerId.newContainerId(
        ApplicationAttemptId.newInstance(idOf(app), container.attempt), container.id);
  }

  /** Protobuf is reached through its interfaces: the generated classes differ between releases. */
  private static Message protoOf(NodeHealthStatus status) {
    return ((NodeHealthStatusPBImpl) status).getProto();
  }
}

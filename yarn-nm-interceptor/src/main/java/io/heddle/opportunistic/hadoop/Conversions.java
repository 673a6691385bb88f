package io.heddle.opportunistic.hadoop;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.placement.AskBook;
import io.heddle.opportunistic.wire.Call;
import io.heddle.opportunistic.wire.Decoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.impl.pb.LogAggregationContextPBImpl;
import org.apache.hadoop.yarn.api.records.impl.pb.ResourcePBImpl;
import org.apache.hadoop.yarn.api.records.impl.pb.ResourceRequestPBImpl;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.proto.YarnProtos.LogAggregationContextProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceInformationProto;
import org.apache.hadoop.yarn.proto.YarnProtos.ResourceProto;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** Between Hadoop's records and the model's values. */
@InterfaceAudience.Private
public final class Conversions {
  /** Hadoop lists memory and vcores first. */
  private static final int FIRST_OTHER_TYPE = 2;

  private Conversions() {}

  /** The countable amounts of a resource. */
  public static Size toSize(Resource resource) {
    int types =
        Math.min(ResourceUtils.getNumberOfCountableResourceTypes(), resource.getResources().length);
    if (types <= FIRST_OTHER_TYPE) {
      return new Size(resource.getMemorySize(), resource.getVirtualCores());
    }
    Map<String, Long> others = new HashMap<>();
    for (int i = FIRST_OTHER_TYPE; i < types; i++) {
      ResourceInformation type = resource.getResourceInformation(i);
      others.put(type.getName(), type.getValue());
    }
    return new Size(resource.getMemorySize(), resource.getVirtualCores(), others);
  }

  /** The same, for a resource as a token holds it. */
  public static Size toSize(ResourceProto resource) {
    return ResourceUtils.getNumberOfCountableResourceTypes() <= FIRST_OTHER_TYPE
        ? new Size(resource.getMemory(), resource.getVirtualCores())
        : toSize(new ResourcePBImpl(resource));
  }

  /** A size as a resource. Types that this daemon does not know are dropped, as Hadoop does. */
  public static Resource toResource(Size size) {
    Resource resource = Resource.newInstance(size.memoryMb, (int) size.vcores);
    size.others.forEach(
        (type, amount) -> {
          if (ResourceUtils.getResourceTypeIndex().containsKey(type)) {
            resource.setResourceValue(type, amount);
          }
        });
    return resource;
  }

  /** Whether a request is for opportunistic containers. */
  public static boolean isOpportunistic(ResourceRequest request) {
    ExecutionTypeRequest type = request.getExecutionTypeRequest();
    return type != null && type.getExecutionType() == ExecutionType.OPPORTUNISTIC;
  }

  /**
   * A resource type that a request wants and this daemon does not know, if any. Ask before reading
   * the request's capability, which drops such types.
   */
  public static @Nullable String unknownTypeIn(ResourceRequest request) {
    for (ResourceInformationProto type :
        ((ResourceRequestPBImpl) request).getProto().getCapability().getResourceValueMapList()) {
      if (type.getValue() != 0
          && !ResourceUtils.getResourceTypeIndex().containsKey(type.getKey())) {
        return type.getKey();
      }
    }
    return null;
  }

  /** An AM's request as an ask. */
  public static Ask toAsk(ResourceRequest request) throws InvalidResourceRequestException {
    String place = request.getResourceName();
    String label = request.getNodeLabelExpression();
    if (place == null || request.getPriority() == null || request.getCapability() == null) {
      throw new InvalidResourceRequestException(
          "Invalid resource request, it needs a priority, a resource name and a capability");
    }
    int count = Math.max(0, request.getNumContainers());
    if (count > 0
        && Math.max(place.length(), label == null ? 0 : label.length()) > Decoder.MAX_TEXT) {
      throw new InvalidResourceRequestException(
          "Invalid resource request, its resource name or label has more than "
              + Decoder.MAX_TEXT
              + " characters");
    }
    AskKey key =
        new AskKey(
            request.getPriority().getPriority(),
            request.getAllocationRequestId(),
            toSize(request.getCapability()));
    return new Ask(key, place, count, request.getRelaxLocality(), label);
  }

  /**
   * One of each kind of ask that validation tells apart. Withdrawals are not validated.
   *
   * @param book the attempt's book with these asks
   * @throws InvalidResourceRequestException if there are too many
   */
  public static List<Ask> toValidate(List<Ask> asks, AskBook book)
      throws InvalidResourceRequestException {
    Map<List<Object>, Ask> kinds = new LinkedHashMap<>();
    for (Ask ask : asks) {
      if (ask.count > 0) {
        kinds.putIfAbsent(Arrays.asList(ask.key.size, ask.label, ask.isAnywhere()), ask);
      }
    }
    if (kinds.size() > Call.MAX_TO_VALIDATE || book.size() > AskBook.MAX_ASKS) {
      throw new InvalidResourceRequestException(
          "Too many opportunistic resource requests: at most "
              + AskBook.MAX_ASKS
              + " may wait, and one call may hold "
              + Call.MAX_TO_VALIDATE
              + " different sizes and labels");
    }
    return new ArrayList<>(kinds.values());
  }

  /** An ask as an opportunistic request. */
  public static ResourceRequest toRequest(Ask ask) {
    return ResourceRequest.newBuilder()
        .priority(Priority.newInstance(ask.key.priority))
        .allocationRequestId(ask.key.requestId)
        .capability(toResource(ask.key.size))
        .resourceName(ask.place)
        .numContainers(ask.count)
        .relaxLocality(ask.relaxLocality)
        .nodeLabelExpression(ask.label)
        .executionTypeRequest(ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true))
        .build();
  }

  /** Puts earlier totals in front of a request's own, but for those that it restates. */
  public static void prepend(List<Ask> earlier, AllocateRequest request)
      throws InvalidResourceRequestException {
    Set<List<Object>> restated = new HashSet<>();
    for (ResourceRequest own : request.getAskList()) {
      if (isOpportunistic(own) && unknownTypeIn(own) == null) {
        Ask ask = toAsk(own);
        restated.add(Arrays.asList(ask.key, ask.place));
      }
    }
    List<ResourceRequest> all = new ArrayList<>();
    for (Ask ask : earlier) {
      if (!restated.contains(Arrays.asList(ask.key, ask.place))) {
        all.add(toRequest(ask.relaxed()));
      }
    }
    all.addAll(request.getAskList());
    request.setAskList(all);
  }

  /** A log aggregation context's bytes; none for null. */
  public static byte[] toBytes(@Nullable LogAggregationContext context) {
    return context == null
        ? new byte[0]
        : ((LogAggregationContextPBImpl) context).getProto().toByteArray();
  }

  static byte[] toBytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  /** The reverse of {@link #toBytes(LogAggregationContext)}. */
  public static @Nullable LogAggregationContext toLogContext(byte[] bytes) throws IOException {
    return bytes.length == 0
        ? null
        : new LogAggregationContextPBImpl(LogAggregationContextProto.parseFrom(bytes));
  }
}

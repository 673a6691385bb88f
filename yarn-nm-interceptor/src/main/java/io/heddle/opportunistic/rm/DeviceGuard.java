package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps GPUs and other further resource types out of opportunistic containers. The scheduler does
 * not charge those to a node, and a NodeManager takes back only memory and vcores. So a guaranteed
 * container would be given the same device, and fail at its launch.
 */
final class DeviceGuard {

  private final Set<String> allowed;

  DeviceGuard(OpportunisticSettings settings) {

    this.allowed = settings.get(OpportunisticSettings.ALLOWED_RESOURCE_TYPES);
  }

  /** Why an opportunistic container cannot have this size, or null if it can. */
  @Nullable String objectionTo(Size size) {
    for (String type : size.others.keySet()) {
      if (!allowed.contains(type)) {
        return "an opportunistic container cannot hold "
            + type
            + ", which the scheduler may also give to a guaranteed one; use a guaranteed container";
      }
    }
    return null;
  }

  void check(Size asked) throws InvalidResourceRequestException {
    String objection = objectionTo(asked);
    if (objection != null) {
      throw new InvalidResourceRequestException("Invalid resource request, " + objection);
    }
  }

  /** Checks the asks that no interceptor has taken out of a request. Withdrawals pass. */
  void check(AllocateRequest request) throws InvalidResourceRequestException {
    for (ResourceRequest ask : request.getAskList()) {
      if (Conversions.isOpportunistic(ask)
          && ask.getNumContainers() > 0
          && ask.getCapability() != null) {
        check(Conversions.toSize(ask.getCapability()));
      }
    }
  }
}

package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.NodeLoad;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;

/** What came of one call's proposals. */
final class Outcome {
  final List<Container> containers = new ArrayList<>();
  final List<NMToken> nmTokens = new ArrayList<>();
  final List<Grant> grants = new ArrayList<>();

  /** The nodes of all genuine proposals, recorded or not, as the last of those left them. */
  final Map<NodeId, NodeLoad> nodes = new LinkedHashMap<>();

  final Set<String> blacklisted = new LinkedHashSet<>();
  int refused;
}

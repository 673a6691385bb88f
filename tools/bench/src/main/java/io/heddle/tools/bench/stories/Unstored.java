package io.heddle.tools.bench.stories;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.nodelabels.CommonNodeLabelsManager;
import org.apache.hadoop.yarn.nodelabels.NodeAttributeStore;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.nodelabels.NodeLabelsStore;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeToAttributes;

/**
 * A store of labels and attributes that keeps none. Hadoop's own start a process for each file that
 * they make, and write from a thread of their own. {@link Fleet} tells each new ResourceManager.
 */
final class Unstored implements NodeLabelsStore, NodeAttributeStore {
  static final Map<String, String> SETTINGS =
      Map.of(
          YarnConfiguration.FS_NODE_LABELS_STORE_IMPL_CLASS, Unstored.class.getName(),
          YarnConfiguration.FS_NODE_ATTRIBUTE_STORE_IMPL_CLASS, Unstored.class.getName());

  @Override
  public void init(Configuration conf, CommonNodeLabelsManager manager) {}

  @Override
  public void init(Configuration conf, NodeAttributesManager manager) {}

  @Override
  public void recover() {}

  @Override
  public void storeNewClusterNodeLabels(List<NodeLabel> labels) {}

  @Override
  public void removeClusterNodeLabels(Collection<String> labels) {}

  @Override
  public void updateNodeToLabelsMappings(Map<NodeId, Set<String>> labels) {}

  @Override
  public void addNodeAttributes(List<NodeToAttributes> attributes) {}

  @Override
  public void replaceNodeAttributes(List<NodeToAttributes> attributes) {}

  @Override
  public void removeNodeAttributes(List<NodeToAttributes> attributes) {}

  @Override
  public void close() {}
}

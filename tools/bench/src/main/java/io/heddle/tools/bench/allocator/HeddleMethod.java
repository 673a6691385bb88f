package io.heddle.tools.bench.allocator;

import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus.State;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** The allocator, with its defaults. */
final class HeddleMethod implements Method {
  private final Allocator allocator;
  private final GroupSpec spec;
  private volatile @Nullable ContainerGroup group;

  HeddleMethod(Allocator allocator, int count, Resource size) {
    this.allocator = allocator;
    this.spec = GroupSpec.builder("workers", count, size).maxPerHost(1).build();
  }

  @Override
  public void start() {
    group = allocator.request(spec);
  }

  @Override
  public void onResponse(AllocateResponse response) {
    allocator.onHeartbeat(response);
  }

  @Override
  public void onAllocated(List<Container> containers) {
    allocator.onContainersAllocated(containers);
  }

  @Override
  public boolean isOver() {
    return started().status().state() != State.WAITING;
  }

  @Override
  public List<Container> containers() {
    return started().containers();
  }

  @Override
  public int rounds() {
    return started().status().rounds();
  }

  private ContainerGroup started() {
    return Objects.requireNonNull(group);
  }

  @Override
  public void close() {
    allocator.close();
  }
}

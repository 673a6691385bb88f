package io.heddle.rm.placement;

import java.util.HashMap;
import java.util.Map;

/**
 * A node of 64 GB, unless told otherwise, whose name begins with its rack's. Memory alone counts.
 */
final class FakeNode implements Candidate {
  final String name;
  final Map<String, String> attributes = new HashMap<>();
  String partition = "";
  boolean nonExclusive;
  NodeHold hold;
  Filter filter;
  boolean closed;
  boolean isNew;

  long total = 64;
  long used;
  long killable;
  long heardAt = Long.MAX_VALUE / 2;
  long releasedAt = Long.MIN_VALUE;

  FakeNode(String name, long used) {
    this.name = name;
    this.used = used;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String host() {
    return name;
  }

  @Override
  public String rack() {
    return "/" + name.charAt(0);
  }

  @Override
  public String partition() {
    return partition;
  }

  @Override
  public String attribute(String key) {
    return attributes.get(key);
  }

  @Override
  public long total(String type) {
    return total;
  }

  @Override
  public long free(String type) {
    return total - used;
  }

  @Override
  public boolean hasFree(long[] size) {
    return size[0] <= total - used;
  }

  @Override
  public boolean hasRoom(long[] size) {
    return size[0] <= total - used + killable;
  }

  @Override
  public boolean isLargeEnough(long[] size) {
    return size[0] <= total;
  }

  @Override
  public boolean hasKillable() {
    return killable > 0;
  }

  @Override
  public boolean isNonExclusive() {
    return nonExclusive;
  }

  @Override
  public boolean isLive(long now) {
    return now - heardAt <= 2000;
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public boolean isGone(long now) {
    return now - heardAt > 6000;
  }

  @Override
  public long releasedAt() {
    return releasedAt;
  }

  @Override
  public NodeHold hold() {
    return hold;
  }

  void holdFor(FakeRequest ask) {
    hold = new NodeHold(ask.state, "job", new Reason(Cause.RESERVATION, "", null), "Held");
  }

  @Override
  public boolean isNew() {
    return isNew;
  }

  @Override
  public Filter filter() {
    return filter;
  }
}

package io.heddle.opportunistic.wire;

import io.heddle.opportunistic.model.Demand;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Sample;
import io.heddle.opportunistic.model.Site;
import java.util.HashSet;
import org.apache.hadoop.classification.InterfaceAudience;

/** All that the interceptor needs to place and mint an attempt's next containers. */
@InterfaceAudience.Private
public final class Briefing {
  public final Rules rules;
  public final Sample sample;

  /** How many more containers the caps allow. */
  public final int allowance;

  /** The number of the next container id, epoch included. */
  public final long nextContainerId;

  public final long tokenLifetimeMillis;

  /** The application's log aggregation context, which tokens carry; empty if it has none. */
  public final byte[] logContext;

  public Briefing(
      Rules rules,
      Sample sample,
      int allowance,
      long nextContainerId,
      long tokenLifetimeMillis,
      byte[] logContext) {
    this.rules = rules;
    this.sample = sample;
    this.allowance = allowance;
    this.nextContainerId = nextContainerId;
    this.tokenLifetimeMillis = tokenLifetimeMillis;
    this.logContext = logContext;
  }

  void write(Encoder out) {
    out.size(rules.minimum).size(rules.maximum).flag(rules.memoryOnly);
    out.text(rules.defaultPartition).list(rules.enforcedPartitions, Encoder::text);
    out.list(sample.nodes, Briefing::writeNode).flag(sample.complete);
    out.number(allowance).number(nextContainerId).number(tokenLifetimeMillis).bytes(logContext);
  }

  static Briefing read(Decoder in) throws MalformedException {
    Rules rules =
        new Rules(
            in.size(),
            in.size(),
            in.flag(),
            in.text(),
            new HashSet<>(in.list("the number of partitions", Integer.MAX_VALUE, Decoder::text)));
    Sample sample =
        new Sample(
            in.list("the number of nodes", Integer.MAX_VALUE, Briefing::readNode), in.flag());
    return new Briefing(
        rules, sample, in.count("the allowance"), in.number(), in.number(), in.bytes());
  }

  private static void writeNode(Encoder out, NodeLoad node) {
    Site site = node.site;
    // A node's name is its id, or the host with which the id starts.
    out.text(site.id)
        .number(site.name.length())
        .text(site.rack)
        .text(site.partition)
        .flag(site.nonExclusive);
    out.size(node.room).number(node.queueLimit).number(node.containers);
    out.number(node.memory.total).number(node.memory.smallest).number(node.memory.largest);
    out.number(node.vcores.total).number(node.vcores.smallest).number(node.vcores.largest);
    out.size(node.others);
  }

  private static NodeLoad readNode(Decoder in) throws MalformedException {
    String id = in.text();
    String name = id.substring(0, in.number("a node name's length", 0, id.length()));
    return new NodeLoad(
        new Site(id, name, in.text(), in.text(), in.flag()),
        in.size(),
        in.count("a queue limit"),
        in.count("a number of containers"),
        new Demand(in.number(), in.number(), in.number()),
        new Demand(in.number(), in.number(), in.number()),
        in.size());
  }
}

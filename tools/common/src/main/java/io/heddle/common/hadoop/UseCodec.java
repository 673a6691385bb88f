package io.heddle.common.hadoop;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.LocalFiles;
import io.heddle.common.measure.NodeUse;
import io.heddle.common.measure.UseTotals;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.thirdparty.protobuf.ByteString;
import org.apache.hadoop.thirdparty.protobuf.CodedInputStream;
import org.apache.hadoop.thirdparty.protobuf.CodedOutputStream;

/**
 * A report as bytes: the version, a row for the node, and for each application a row followed by
 * one for each container. A row is its length and that many zigzag varints. A later release may add
 * numbers at a row's end without a new version, since a reader skips those that it does not know.
 */
final class UseCodec {
  static final int VERSION = 1;

  /** Enough for some 30,000 containers. */
  static final int MAX_BYTES = 1 << 20;

  private UseCodec() {}

  static ByteString encode(NodeUse use) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 256);
    out.writeSInt64NoTag(VERSION);
    write(out, use.applications.size(), use.since, use.guarded ? 1 : 0, use.machineUsedMb);
    for (ApplicationUse app : use.applications) {
      write(
          out,
          app.containers.size(),
          app.clusterTimestamp,
          app.id,
          app.totals.heldMbMillis,
          app.totals.usedMbMillis,
          app.totals.heldVcoreMillis,
          app.totals.cpuMillis,
          app.files.bytes,
          app.files.dataBytes,
          app.files.settled ? 1 : 0);
      for (ContainerUse one : app.containers) {
        write(
            out,
            one.attempt,
            one.id,
            one.allocatedMb,
            one.memoryMb,
            one.peakMemoryMb,
            one.milliCores,
            one.peakMilliCores,
            one.ended ? 1 : 0);
      }
    }
    out.flush();
    return ByteString.copyFrom(bytes.toByteArray());
  }

  static NodeUse decode(ByteString bytes) throws IOException {
    if (bytes.size() > MAX_BYTES) {
      throw new IOException("it has " + bytes.size() + " bytes, and the limit is " + MAX_BYTES);
    }
    CodedInputStream in = bytes.newCodedInput();
    long version = in.readSInt64();
    if (version != VERSION) {
      throw new IOException("its version is " + version + ", and this release reads " + VERSION);
    }
    long[] node = read(in, new long[4]);
    long[] app = new long[10];
    long[] one = new long[8];
    List<ApplicationUse> applications = new ArrayList<>();
    while (applications.size() < node[0]) {
      read(in, app);
      List<ContainerUse> containers = new ArrayList<>();
      while (containers.size() < app[0]) {
        read(in, one);
        containers.add(
            new ContainerUse(
                (int) one[0], one[1], one[2], one[3], one[4], one[5], one[6], one[7] != 0));
      }
      applications.add(
          new ApplicationUse(
              app[1],
              (int) app[2],
              new UseTotals(app[3], app[4], app[5], app[6]),
              new LocalFiles(app[7], app[8], app[9] != 0),
              containers));
    }
    return new NodeUse(node[1], node[2] != 0, node[3], applications);
  }

  private static void write(CodedOutputStream out, long... row) throws IOException {
    out.writeSInt64NoTag(row.length);
    for (long number : row) {
      out.writeSInt64NoTag(number);
    }
  }

  private static long[] read(CodedInputStream in, long[] row) throws IOException {
    long length = in.readSInt64();
    if (length < row.length) {
      throw new IOException("a row has " + length + " numbers, and needs " + row.length);
    }
    for (int i = 0; i < length; i++) {
      long number = in.readSInt64();
      if (i < row.length) {
        row[i] = number;
      }
    }
    return row;
  }
}

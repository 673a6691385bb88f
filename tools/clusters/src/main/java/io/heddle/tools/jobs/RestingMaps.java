package io.heddle.tools.jobs;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Reachable;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.yarn.server.nodemanager.Context;

/**
 * A MapReduce job whose maps ask for 512 MB, fill some of it, and wait as if for a slow source. One
 * failed attempt fails it.
 */
public final class RestingMaps extends Mapper<LongWritable, Text, NullWritable, NullWritable> {
  private static final String MEGABYTES = "resting-maps.megabytes";
  private static final String SECONDS = "resting-maps.seconds";

  public static LocalApp submit(
      LocalCluster cluster, int maps, int megabytes, int seconds, String tags) {
    return ClusterException.attempt(
        "submit the MapReduce job",
        () -> {
          Configuration conf = WordCount.settings(cluster);
          Path code =
              Path.of(
                  RestingMaps.class.getProtectionDomain().getCodeSource().getLocation().toURI());
          conf.set(
              MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH,
              conf.get(MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH) + "," + code);
          conf.setInt(MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT, 0);
          conf.setInt(MRJobConfig.MAP_MAX_ATTEMPTS, 1);
          conf.set(MRJobConfig.JOB_TAGS, tags);
          conf.setInt(MEGABYTES, megabytes);
          conf.setInt(SECONDS, seconds);
          Path input =
              Files.writeString(
                  Files.createTempFile(cluster.folder(), "maps", ".txt"), "map\n".repeat(maps));
          try (Job job = Job.getInstance(conf, "resting maps")) {
            job.setMapperClass(RestingMaps.class);
            job.setNumReduceTasks(0);
            job.setInputFormatClass(NLineInputFormat.class);
            job.setOutputFormatClass(NullOutputFormat.class);
            FileInputFormat.addInputPath(job, new org.apache.hadoop.fs.Path(input.toUri()));
            job.submit();
            return new LocalApp(cluster, TypeConverter.toYarn(job.getJobID()).getAppId());
          }
        });
  }

  @Override
  protected void map(LongWritable offset, Text line, Context context) throws InterruptedException {
    byte[][] held = new byte[context.getConfiguration().getInt(MEGABYTES, 0)][1 << 20];
    Arrays.stream(held).forEach(block -> Arrays.fill(block, (byte) 1));
    try {
      TimeUnit.SECONDS.sleep(context.getConfiguration().getInt(SECONDS, 0));
    } finally {
      Reachable.untilHere(held);
    }
  }
}

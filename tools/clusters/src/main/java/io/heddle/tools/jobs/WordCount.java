package io.heddle.tools.jobs;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/**
 * A MapReduce job made of Hadoop's own mapper and reducer, which counts the words of Heddle's
 * licence. All its maps are opportunistic, and it opts in to the proxy.
 */
public record WordCount(LocalApp app, Path output) {
  public static final int MAPS = 4;

  /** The text whose words are counted. */
  public static Path input() {
    return Installation.home().resolve("LICENSE");
  }

  /** Without a reducer, the maps write each word with a count of one. */
  public static WordCount submit(LocalCluster cluster, int reducers) {
    return submit(cluster, reducers, Map.of());
  }

  /** Likewise, with further settings of the job. */
  public static WordCount submit(LocalCluster cluster, int reducers, Map<String, String> more) {
    return ClusterException.attempt(
        "submit the MapReduce job",
        () -> {
          Path output = Files.createTempDirectory(cluster.folder(), "words").resolve("output");
          Configuration conf = settings(cluster);
          more.forEach(conf::set);
          try (Job job = Job.getInstance(conf, "word count")) {
            job.setMapperClass(TokenCounterMapper.class);
            job.setReducerClass(IntSumReducer.class);
            job.setNumReduceTasks(reducers);
            job.setOutputKeyClass(Text.class);
            job.setOutputValueClass(IntWritable.class);
            // On the cluster's default file system, which may be HDFS.
            var copy = new org.apache.hadoop.fs.Path(output.resolveSibling("input").toString());
            FileUtil.copy(input().toFile(), FileSystem.get(conf), copy, false, conf);
            FileInputFormat.addInputPath(job, copy);
            FileInputFormat.setMaxInputSplitSize(job, Files.size(input()) / MAPS + 1);
            FileOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(output.toUri()));
            job.submit();
            LocalApp app = new LocalApp(cluster, TypeConverter.toYarn(job.getJobID()).getAppId());
            return new WordCount(app, output);
          }
        });
  }

  static Configuration settings(LocalCluster cluster) {
    Configuration conf = cluster.conf();
    conf.setInt(MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT, 100);
    conf.set(MRJobConfig.MR_AM_ENV + "." + MasterRouting.OPT_IN_VARIABLE, "true");
    conf.set(MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH, cluster.classpath().replace(':', ','));
    conf.setInt(MRJobConfig.MR_AM_VMEM_MB, 512);
    conf.set(MRJobConfig.MR_AM_COMMAND_OPTS, "-Xmx384m");
    conf.setInt(MRJobConfig.MR_AM_TO_RM_HEARTBEAT_INTERVAL_MS, 250);
    conf.setInt(MRJobConfig.MAP_MEMORY_MB, 512);
    conf.setInt(MRJobConfig.REDUCE_MEMORY_MB, 512);
    conf.setInt(MRJobConfig.IO_SORT_MB, 8);
    // On a busy machine, a slow task would otherwise run twice.
    conf.setBoolean(MRJobConfig.MAP_SPECULATIVE, false);
    conf.setBoolean(MRJobConfig.REDUCE_SPECULATIVE, false);
    conf.setFloat(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, 1);
    return conf;
  }

  /**
   * Waits for the job and compares its output with a count made here.
   *
   * @return the number of distinct words
   */
  public int awaitAndCheck() {
    app.awaitSuccess();
    Map<String, Integer> expected = ClusterException.attempt("count words", WordCount::count);
    Map<String, Integer> actual = ClusterException.attempt("read " + output, this::result);
    if (!actual.equals(expected)) {
      app.cluster().keepFiles();
      throw new ClusterException("The word counts in " + output + " are wrong");
    }
    return actual.size();
  }

  private static Map<String, Integer> count() throws IOException {
    Map<String, Integer> counts = new TreeMap<>();
    for (String word : Files.readString(input()).strip().split("\\s+", -1)) {
      counts.merge(word, 1, Integer::sum);
    }
    return counts;
  }

  private Map<String, Integer> result() throws IOException {
    Map<String, Integer> counts = new TreeMap<>();
    try (DirectoryStream<Path> parts = Files.newDirectoryStream(output, "part-*")) {
      for (Path part : parts) {
        for (String line : Files.readAllLines(part)) {
          String[] fields = line.split("\t", 2);
          counts.merge(fields[0], Integer.valueOf(fields[1]), Integer::sum);
        }
      }
    }
    return counts;
  }
}

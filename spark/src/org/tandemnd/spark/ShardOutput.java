package org.tandemnd.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitter;
import org.apache.spark.api.java.JavaPairRDD;

/** Writes each record as a file of its name, through the file system's committer. It is public only for Hadoop. */
public final class ShardOutput extends FileOutputFormat<String, byte[]> {
  /** A save's claim on its folder, which stays until that is whole. */
  static final String UNFINISHED = "_UNFINISHED";

  /** Hadoop calls this. */
  public ShardOutput() {}

  /** Saves into a new folder. If the job or the check after it fails, nothing is left. */
  static void save(JavaPairRDD<String, byte[]> shards, String folder, Runnable check) {
    Configuration settings = shards.context().hadoopConfiguration();
    try {
      FileSystem files = new Path(folder).getFileSystem(settings);
      Path target = files.makeQualified(new Path(folder));
      claim(files, target);
      try {
        shards.saveAsNewAPIHadoopFile(target.toString(), String.class, byte[].class, ShardOutput.class, settings);
        check.run();
      } catch (Exception e) {
        files.delete(target, true);
        throw e;
      }
      files.delete(new Path(target, UNFINISHED), false);
    } catch (IOException e) {
      throw new UncheckedIOException(folder + ": " + e.getMessage(), e);
    }
  }

  // Hadoop's local file system looks for a file before it creates one, so there the folder itself is the claim.
  private static void claim(FileSystem files, Path target) throws IOException {
    files.mkdirs(target.getParent());
    if (files.exists(target)
        || (files instanceof LocalFileSystem local && !local.pathToFile(target).mkdir() && files.exists(target))) {
      throw new IllegalArgumentException(target + " already exists");
    }
    files.create(new Path(target, UNFINISHED), false).close();
  }

  /** The folder exists, as it has been claimed. */
  @Override
  public void checkOutputSpecs(JobContext job) {}

  @Override
  public RecordWriter<String, byte[]> getRecordWriter(TaskAttemptContext task) throws IOException {
    Path folder = ((PathOutputCommitter) getOutputCommitter(task)).getWorkPath();
    FileSystem files = folder.getFileSystem(task.getConfiguration());
    return new RecordWriter<>() {
      @Override
      public void write(String name, byte[] contents) throws IOException {
        try (OutputStream stream = files.create(new Path(folder, name))) {
          stream.write(contents);
        }
      }

      @Override
      public void close(TaskAttemptContext context) {}
    };
  }
}

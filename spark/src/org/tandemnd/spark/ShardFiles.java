package org.tandemnd.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.tandemnd.NDArray;

/** Shards of one format, on any file system that Spark knows. */
final class ShardFiles implements Serializable {
  private static final long serialVersionUID = 1;
  private static final long MAX_BYTES = Integer.MAX_VALUE - 8;
  private static final Pattern NUMBER = Pattern.compile("[0-9]{1,19}");

  interface Decoder extends Function<byte[], NDArray>, Serializable {}

  private final Broadcast<SerializableConfiguration> settings;
  private final String suffix;

  ShardFiles(JavaSparkContext spark, String suffix) {
    settings = spark.broadcast(new SerializableConfiguration(spark.hadoopConfiguration()));
    this.suffix = suffix;
  }

  /** A partition for each file. */
  JavaRDD<Shard> open(JavaSparkContext spark, String[] paths, Decoder decoder) {
    List<Shard> shards = new ArrayList<>();
    for (String path : paths) {
      for (FileStatus file : list(new Path(path))) {
        Path place = file.getPath();
        if (file.getLen() > MAX_BYTES) {
          throw new IllegalArgumentException(place + " has " + file.getLen() + " bytes, and the limit is " + MAX_BYTES);
        }
        shards.add(Shard.loading(place.toString(), () -> decoder.apply(read(place))));
      }
    }
    if (shards.isEmpty()) {
      throw new IllegalArgumentException("there is no " + suffix + " file in " + Arrays.toString(paths));
    }
    return spark.parallelize(shards, shards.size());
  }

  /**
   * Makes a folder that appears only when it is whole. `writeAll` is given a place for {@link #write}, and gives the
   * files of the tasks that counted.
   */
  void save(String folder, Function<Path, List<String>> writeAll) {
    try {
      FileSystem files = systemOf(new Path(folder));
      Path target = files.makeQualified(new Path(folder));
      if (files.exists(target)) {
        throw new IllegalArgumentException(target + " already exists");
      }
      Path staging = new Path(target.getParent(), ".tandem-" + UUID.randomUUID());
      try {
        Path whole = new Path(staging, "whole");
        files.mkdirs(whole);
        for (String name : writeAll.apply(staging)) {
          rename(files, new Path(staging, name), new Path(whole, name.substring(name.indexOf('-') + 1)));
        }
        rename(files, whole, target);
      } finally {
        files.delete(staging, true);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(folder + ": " + e.getMessage(), e);
    }
  }

  /** In a task. The name has its attempt, as a task may run twice. */
  String write(Path staging, int position, byte[] contents) {
    TaskContext task = TaskContext.get();
    String name =
        String.format(Locale.ROOT, "%d-part-%05d-%05d%s", task.taskAttemptId(), task.partitionId(), position, suffix);
    try (OutputStream stream = systemOf(staging).create(new Path(staging, name))) {
      stream.write(contents);
      return name;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  // A file, or a folder's shards in the order of their names, in which 9 comes before 10.
  private List<FileStatus> list(Path path) {
    try {
      FileStatus status = systemOf(path).getFileStatus(path);
      if (!status.isDirectory()) {
        return List.of(status);
      }
      return Arrays.stream(systemOf(path).listStatus(path, this::isShard))
          .sorted(Comparator.comparing(file -> padded(file.getPath().getName())))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private boolean isShard(Path path) {
    return path.getName().toLowerCase(Locale.ROOT).endsWith(suffix) && !path.getName().startsWith(".");
  }

  private static String padded(String name) {
    return NUMBER.matcher(name).replaceAll(number -> "0".repeat(19 - number.group().length()) + number.group());
  }

  private byte[] read(Path path) {
    try (InputStream stream = systemOf(path).open(path)) {
      byte[] contents = new byte[Math.toIntExact(systemOf(path).getFileStatus(path).getLen())];
      IOUtils.readFully(stream, contents, 0, contents.length);
      return contents;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private static void rename(FileSystem files, Path from, Path to) throws IOException {
    if (!files.rename(from, to)) {
      throw new IOException("cannot rename " + from + " to " + to);
    }
  }

  // Hadoop's local checksum files would go stale when another program replaces a shard.
  private FileSystem systemOf(Path path) throws IOException {
    FileSystem files = path.getFileSystem(settings.value().value());
    return files instanceof ChecksumFileSystem checked ? checked.getRawFileSystem() : files;
  }
}

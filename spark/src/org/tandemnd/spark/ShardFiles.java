package org.tandemnd.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.tandemnd.NDArray;

/** Reads shards of one format, on any file system that Spark knows. */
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
        shards.add(Shard.loading(place.toString(), shards.size(), () -> decoder.apply(read(place))));
      }
    }
    if (shards.isEmpty()) {
      throw new IllegalArgumentException("there is no " + suffix + " file in " + Arrays.toString(paths));
    }
    return spark.parallelize(shards, shards.size());
  }

  // Files, and folders' shards, in the order of their names, in which 9 comes before 10.
  private List<FileStatus> list(Path path) {
    try {
      FileSystem files = systemOf(path);
      FileStatus[] matches = files.exists(path) ? new FileStatus[] {files.getFileStatus(path)}
                                                : files.globStatus(path, ShardFiles::isVisible);
      if (matches == null || matches.length == 0) {
        throw new FileNotFoundException(path + " matches no file");
      }
      List<FileStatus> shards = new ArrayList<>();
      for (FileStatus match : inOrder(matches)) {
        shards.addAll(match.isDirectory() ? shardsIn(match.getPath()) : List.of(match));
      }
      return shards;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private List<FileStatus> shardsIn(Path folder) throws IOException {
    if (systemOf(folder).exists(new Path(folder, ShardOutput.UNFINISHED))) {
      throw new IllegalArgumentException(folder + " is being saved, or its save did not finish");
    }
    List<FileStatus> entries = inOrder(systemOf(folder).listStatus(folder, ShardFiles::isVisible));
    for (FileStatus entry : entries) {
      if (entry.isDirectory()) {
        throw new IllegalArgumentException(entry.getPath() + " is a subfolder: name the shards with a wildcard");
      }
    }
    return entries.stream().filter(entry -> isShard(entry.getPath())).toList();
  }

  private static List<FileStatus> inOrder(FileStatus[] files) {
    return Arrays.stream(files).sorted(Comparator.comparing(file -> padded(file.getPath().toString()))).toList();
  }

  // Hadoop's own files begin with a dot or an underscore. A shard may have the second too.
  private static boolean isVisible(Path path) {
    return !path.getName().startsWith(".") && (!path.getName().startsWith("_") || path.getName().contains("."));
  }

  private boolean isShard(Path path) {
    return path.getName().toLowerCase(Locale.ROOT).endsWith(suffix);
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

  private FileSystem systemOf(Path path) throws IOException {
    return path.getFileSystem(settings.value().value());
  }
}

package org.tandemnd.spark.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.DataType;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.spark.DistributedArray;

/** A cluster, and a matrix in twelve shards of which the first is empty. */
abstract class OnCluster {
  static SparkSession session;
  static JavaSparkContext spark;

  @TempDir Path folder;
  final NDArray whole = Ops.sin(Ops.range(66 * 5)).reshape(66, 5).castTo(DataType.FLOAT64);
  Path shards;
  DistributedArray array;

  @BeforeAll
  static void start() {
    session = SparkSession.builder().appName("tests").getOrCreate();
    spark = JavaSparkContext.fromSparkContext(session.sparkContext());
  }

  @AfterAll
  static void stop() {
    session.stop();
  }

  @BeforeEach
  void writeShards() throws IOException {
    shards = Files.createDirectory(folder.resolve("größen [1]* %d"));
    for (int i = 0, row = 0; i < 12; row += i++) {
      whole.get(Index.interval(row, row + i)).saveNpy(shards.resolve("shard" + i + ".npy"));
    }
    Files.writeString(shards.resolve("._shard1.npy"), "attributes");
    array = DistributedArray.fromNpy(spark, shards.toString());
  }

  static void assertClose(NDArray wanted, NDArray got) {
    assertEquals(wanted.shapeInfo().toString(), got.shapeInfo().toString());
    assertArrayEquals(wanted.toDoubleArray(), got.toDoubleArray(), 1e-12);
  }
}

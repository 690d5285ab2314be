package org.tandemnd.spark.tests;

import java.util.List;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.Test;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.spark.DistributedArray;

/** It runs with Kryo as Spark's serialiser. */
final class KryoTest extends OnCluster {
  @Test
  void arraysTravelInShufflesAndResults() {
    NDArray narrow = whole.castTo(DataType.BFLOAT16).transpose();
    assertClose(narrow, spark.parallelize(List.of(narrow)).repartition(2).collect().get(0));
    assertClose(whole.sum(0), DistributedArray.fromRdd(array.toRdd().repartition(3)).sum());
  }

  @Test
  void blocksAreKeptAsKryosBytes() {
    assertClose(whole, array.persist(StorageLevel.MEMORY_ONLY_SER()).collect());
  }
}

package org.tandemnd.spark.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Tandem;
import org.tandemnd.Tape;
import org.tandemnd.spark.DistributedArray;
import scala.Tuple2;

/**
 * What executors keep between jobs. Each has the emulator's second GPU and 1 MiB for resident blocks, and tasks wait
 * for the executor that has their block.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class IterationTest extends OnCluster {
  private static final long BLOCK_BYTES = 400 << 10;
  /** How often a loss has run as Java code in this JVM. */
  private static final AtomicLong RUNS = new AtomicLong();

  /** What a function gives on each of the two executors. */
  private static Collection<Long> onEachExecutor(Function<Integer, Long> function) {
    Map<Long, Long> byProcess = new HashMap<>();
    while (byProcess.size() < 2) {
      byProcess.putAll(spark.parallelize(Collections.nCopies(2, 0), 2)
              .mapToPair(unused -> new Tuple2<>(ProcessHandle.current().pid(), function.call(unused)))
              .collectAsMap());
    }
    return byProcess.values();
  }

  private static long overExecutors(Function<Integer, Long> function) {
    return onEachExecutor(function).stream().mapToLong(Long::longValue).sum();
  }

  private static long blocksIn(String counter) {
    return overExecutors(unused -> Tandem.counter(counter)) / BLOCK_BYTES;
  }

  private static long blocksOnTheGpus() {
    return overExecutors(unused -> Device.cuda(1).memoryStats().allocated()) / BLOCK_BYTES;
  }

  /** Blocks of ones, after the two jobs that make them resident. */
  private DistributedArray persistedOnes(int blocks, StorageLevel level) {
    Path file = folder.resolve("ones.npy");
    NDArray.ones(DataType.FLOAT64, BLOCK_BYTES / 16, 2).saveNpy(file);
    String[] files = Collections.nCopies(blocks, file.toString()).toArray(String[] ::new);
    DistributedArray ones = DistributedArray.fromNpy(spark, files).persist(level);
    assertAllOnes(ones, blocks);
    assertAllOnes(ones, blocks);
    return ones;
  }

  private static void assertAllOnes(DistributedArray ones, int blocks) {
    assertEquals(blocks * BLOCK_BYTES / 16, ones.sum().getLong(1));
  }

  private static void unpersistAndWait(DistributedArray persisted) {
    persisted.unpersist();
    while (blocksIn("live_bytes") > 0) {
      Thread.onSpinWait();
    }
  }

  @Test
  @Order(1)
  void tasksRunOnTheGpuThatSparkGaveThem() {
    assertEquals(1, array.map(block -> block.assign(Device.current().index())).min().getInt(0));
    assertClose(whole.transpose().mmul(whole), array.gram());
    assertEquals(45, DistributedArray.fromDataFrame(session.range(10).toDF(), DataType.INT32).sum().getInt());
    assertTrue(overExecutors(unused -> Device.cuda(1).memoryStats().peak()) > 0);
    assertEquals(0, overExecutors(unused -> Device.cuda(0).memoryStats().peak()));
    assertEquals(List.of(-1L, -1L), List.copyOf(onEachExecutor(unused -> (long) Device.current().index())));
  }

  @Test
  @Order(2)
  void persistedBlocksStayOnTheGpuUnchangedUntilTheyAreUnpersisted() {
    DistributedArray ones = persistedOnes(2, StorageLevel.MEMORY_AND_DISK());
    assertEquals(2, blocksOnTheGpus());
    long uploaded = overExecutors(unused -> Tandem.counter("uploaded_bytes"));
    assertEquals(3, ones.map(block -> block.muli(3)).max().getInt(0));
    assertAllOnes(ones, 2);
    assertTrue(overExecutors(unused -> Tandem.counter("uploaded_bytes")) - uploaded < BLOCK_BYTES);
    unpersistAndWait(ones);
    assertEquals(0, blocksOnTheGpus());
  }

  @Test
  @Order(3)
  void anExecutorKeepsNoMoreThanItsLimit() {
    DistributedArray ones = persistedOnes(8, StorageLevel.MEMORY_ONLY());
    assertAllOnes(ones, 8);
    assertEquals(2, Collections.max(onEachExecutor(unused -> Device.cuda(1).memoryStats().allocated())) / BLOCK_BYTES);
    unpersistAndWait(ones);
  }

  @Test
  @Order(4)
  void serialisedBlocksAreNotKept() {
    DistributedArray ones = persistedOnes(2, StorageLevel.MEMORY_ONLY_SER());
    assertEquals(0, blocksIn("live_bytes"));
    ones.unpersist();
  }

  @Test
  @Order(5)
  void aCompiledLossIsTracedOnceOnEachExecutor() {
    DistributedArray ones = persistedOnes(2, StorageLevel.MEMORY_ONLY());
    NDArray scale = NDArray.of(new double[] {3});
    DistributedArray.Loss loss = DistributedArray.compile((block, at) -> {
      RUNS.incrementAndGet();
      return Ops.square(block.mul(at[0])).mul(scale).sum();
    });
    for (int step = 1; step <= 4; step++) {
      Tape.ValueAndGrad got = ones.valueAndGrad(loss, NDArray.of(new double[] {step}));
      assertEquals(3 * step * step * BLOCK_BYTES / 4, got.value().getLong());
      assertEquals(6 * step * BLOCK_BYTES / 4, got.gradients()[0].getLong());
    }
    assertTrue(overExecutors(unused -> RUNS.get()) <= 2);
    ones.unpersist();
  }
}

package org.tandemnd.spark.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.StorageLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.tandemnd.DataType;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Tandem;
import org.tandemnd.Tape;
import org.tandemnd.spark.DistributedArray;

final class DistributedArrayTest extends OnCluster {
  /** What a function gives on the executors, in tasks that last long enough to reach both. */
  private static Set<Long> onExecutors(Function<Integer, Long> function) {
    return Set.copyOf(spark.parallelize(Collections.nCopies(8, 0), 8)
            .map(unused -> {
              Thread.sleep(100);
              return function.call(unused);
            })
            .collect());
  }

  private static void assertFails(Executable action, String... words) {
    String message = assertThrows(Exception.class, action).getMessage();
    for (String word : words) {
      assertTrue(message.contains(word), message);
    }
  }

  @Test
  void resultsAreThoseOfOneMachine() {
    // The array keeps alive the broadcast that its shards need.
    System.gc();
    assertArrayEquals(new long[] {66, 5}, array.shape());
    assertClose(whole.sum(0), array.sum());
    assertClose(whole.max(0), array.map(block -> block.size(0) < 3 ? block : block.dup()).max());
    assertClose(whole.min(0), array.min());
    NDArray gram = array.gram();
    assertClose(whole.transpose().mmul(whole), gram);
    assertClose(Ops.tanh(whole.sub(whole.mean(0))).mmul(gram),
        array.map(array.mean(), NDArray::sub).map(Ops::tanh).mmul(gram).collect());
    DistributedArray bytes = array.map(block -> block.mul(100).castTo(DataType.INT8));
    assertClose(whole.mul(100).castTo(DataType.INT8).sum(0), bytes.sum());
  }

  @Test
  void complexBlocksKeepBothParts() {
    DistributedArray spectra = array.map(block -> Ops.rfft(block));
    NDArray wanted = Ops.rfft(whole);
    NDArray[][] pairs = {{wanted, spectra.collect()}, {wanted.sum(0), spectra.sum()}, {wanted.mean(0), spectra.mean()},
        {wanted.conj().transpose().mmul(wanted), spectra.gram()}};
    for (NDArray[] pair : pairs) {
      assertEquals(DataType.COMPLEX128, pair[1].dataType());
      assertTrue(pair[0].equalsWithEps(pair[1], 1e-9));
    }
  }

  @Test
  void aLossHasItsSummedGradient() {
    DistributedArray.Loss loss = (block, at) -> Ops.square(block.mmul(at[0]).add(at[1])).sum();
    NDArray[] at = {whole.getRow(3), NDArray.of(new double[] {0.5})};
    Tape.ValueAndGrad wanted = Tape.valueAndGrad(given -> loss.apply(whole, given), at);
    Tape.ValueAndGrad got = array.valueAndGrad(loss, at);
    assertClose(wanted.value(), got.value());
    assertClose(wanted.gradients()[0], got.gradients()[0]);
    assertClose(wanted.gradients()[1], got.gradients()[1]);
  }

  @Test
  void savedShardsOpenAgainAndReplaceNothing() {
    array.saveNpy(folder + "/npy");
    array.map(block -> block.castTo(DataType.BFLOAT16)).saveSafetensors(folder + "/tensors", "größe");
    assertClose(whole, DistributedArray.fromNpy(spark, folder + "/npy").collect());
    assertClose(whole.castTo(DataType.BFLOAT16),
        DistributedArray.fromSafetensors(spark, "größe", folder + "/tensors").collect());
    assertEquals(12, folder.resolve("npy").toFile().list((unused, name) -> name.startsWith("part-")).length);
    assertFails(() -> array.saveNpy(folder + "/npy"), "already exists");
    assertFails(() -> DistributedArray.fromNpy(spark, folder + "/tensors"), "no .npy file");
  }

  @Test
  void pathsHaveWildcardsAndNothingIsSkippedInSilence() throws IOException {
    array.saveNpy(folder + "/all/day1");
    assertClose(whole, DistributedArray.fromNpy(spark, folder + "/all/day*/*.npy").collect());
    assertFails(() -> DistributedArray.fromNpy(spark, folder + "/all"), "day1 is a subfolder");
    assertFails(() -> DistributedArray.fromNpy(spark, folder + "/all/night*"), "matches no file");
    try (RandomAccessFile shard = new RandomAccessFile(folder + "/all/day1/part-00005-00000.npy", "rw")) {
      shard.seek(shard.length() - 8);
      shard.writeDouble(1);
    }
    assertFails(() -> DistributedArray.fromNpy(spark, folder + "/all/day1").sum(), "part-00005", "Checksum");
  }

  @Test
  void ofTwoSavesToOneFolderOneIsRefused() {
    List<CompletableFuture<Boolean>> saves =
        Stream.of(array, array)
            .map(one
                -> CompletableFuture.runAsync(() -> one.saveNpy(folder + "/both"), work -> new Thread(work).start())
                    .handle((unused, failure) -> failure == null))
            .toList();
    assertEquals(1, saves.stream().filter(CompletableFuture::join).count());
    assertClose(whole, DistributedArray.fromNpy(spark, folder + "/both").collect());
  }

  @Test
  void blocksAreCombinedInOrderAndDrawFromTheirOwnStreams() {
    assertClose(whole, array.reduce(block -> block, (a, b) -> Ops.concat(a, b)));
    DistributedArray draws = array.map(block -> new Generator(7).normal(0, 1, DataType.FLOAT64, 1));
    assertEquals(12, Arrays.stream(draws.collect().toDoubleArray()).distinct().count());
    assertClose(draws.collect(), draws.collect());
  }

  @Test
  void aDataFrameGivesItsNumericColumns() {
    Dataset<Row> frame =
        session.range(0, 3, 1, 2)
            .selectExpr("id + 9007199254740993 AS `a.b`", "'text' AS name", "nullif(id, 1) / 2 AS half");
    assertArrayEquals(new double[] {0, Double.NaN, 1},
        DistributedArray.fromDataFrame(frame, DataType.FLOAT32, "a.b", "half").collect().getColumn(1).toDoubleArray());
    assertEquals(9007199254740993L, DistributedArray.fromDataFrame(frame, DataType.INT64, "a.b").min().getLong());
    assertFails(() -> DistributedArray.fromDataFrame(frame, DataType.INT64), "name has STRING");
    assertFails(() -> DistributedArray.fromDataFrame(frame.drop("name"), DataType.INT64).sum(), "a null of half");
    for (String fraction : new String[] {"1.5", "1.5D"}) {
      assertFails(()
                      -> DistributedArray.fromDataFrame(frame.selectExpr(fraction + " AS f"), DataType.INT32).sum(),
          "the 1.5 of f");
    }
    assertFails(() -> DistributedArray.fromDataFrame(frame, DataType.INT32, "a.b").sum(), "cannot hold all of a.b");
    DistributedArray several = DistributedArray.fromDataFrame(session.range(0, 1500000, 1, 1).toDF(), DataType.INT32);
    assertEquals(2, several.toRdd().count());
    assertEquals(1499999L * 750000, several.sum().getLong());
  }

  @Test
  void aShardThatDisagreesOrIsDamagedIsNamed() throws IOException {
    whole.castTo(DataType.FLOAT32).saveNpy(shards.resolve("shard7.npy"));
    assertFails(array::sum, "shard7.npy has float32 rows of shape [5]", "has float64 rows");
    whole.transpose().saveNpy(shards.resolve("shard7.npy"));
    assertFails(array::gram, "shard7.npy has float64 rows of shape [66]");
    assertFails(() -> array.mmul(whole.getRow(0)).sum(), "shard7.npy: matmul");
    assertFails(() -> array.saveNpy(folder + "/saved"), "shard7.npy");
    assertEquals(1, folder.toFile().list().length);
    Files.writeString(shards.resolve("shard7.npy"), "1,2,3,4,5\n");
    assertFails(array::shape, "shard7.npy: loadNpy: it is not a .npy file");
  }

  @Test
  void tasksUseTheirOwnCoresAndLeaveNoNativeMemory() {
    assertEquals(2, onExecutors(unused -> ProcessHandle.current().pid()).size());
    Set<Long> before = onExecutors(unused -> {
      Tandem.setThreads(5);
      return Tandem.counter("live_handles");
    });
    NDArray operand = whole.getRow(0);
    assertEquals(1, array.map(block -> block.add(operand).assign(Tandem.threads())).max().getInt(0));
    assertFails(() -> array.map(block -> block.add(operand).reshape(1000)).sum(), "reshape");
    assertTrue(Collections.max(onExecutors(unused -> Tandem.counter("live_handles"))) <= Collections.max(before));
  }

  @Test
  void aJobSurvivesTheDeathOfAnExecutor() {
    DistributedArray kept = array.map(Ops::exp).persist(StorageLevel.MEMORY_ONLY());
    assertClose(Ops.exp(whole).sum(0), kept.sum());
    File once = folder.resolve("killed").toFile();
    Set<Long> before = onExecutors(unused -> ProcessHandle.current().pid());
    NDArray sum = kept.map(block -> {
                        if (block.size(0) == 8 && once.mkdir()) {
                          Runtime.getRuntime().halt(137);
                        }
                        return block;
                      })
                      .sum();
    assertClose(Ops.exp(whole).sum(0), sum);
    assertEquals(1, before.stream().filter(pid -> ProcessHandle.of(pid).isEmpty()).count());
    kept.unpersist();
    awaitTheNewExecutor();
  }

  @Test
  void aCompiledFitSurvivesTheDeathOfAnExecutor() {
    DistributedArray.Loss plain = (block, at) -> Ops.tanh(block.mmul(at[0])).sum();
    DistributedArray.Loss compiled = DistributedArray.compile(plain);
    File fatal = folder.resolve("fatal").toFile();
    DistributedArray kept = array.persist(StorageLevel.MEMORY_ONLY()).map(block -> {
      if (fatal.delete()) {
        Runtime.getRuntime().halt(137);
      }
      return block;
    });
    for (int step = 0; step < 4; step++) {
      assertTrue(step != 2 || fatal.mkdir());
      Tape.ValueAndGrad wanted = Tape.valueAndGrad(given -> plain.apply(whole, given), whole.getRow(step));
      Tape.ValueAndGrad got = kept.valueAndGrad(compiled, whole.getRow(step));
      assertClose(wanted.value(), got.value());
      assertClose(wanted.gradients()[0], got.gradients()[0]);
    }
    assertFalse(fatal.exists());
    kept.unpersist();
    awaitTheNewExecutor();
  }

  /** The other tests need it. */
  private static void awaitTheNewExecutor() {
    while (onExecutors(unused -> ProcessHandle.current().pid()).size() < 2) {
      Thread.onSpinWait();
    }
  }
}

package org.tandemnd.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Spliterators;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.StreamSupport;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.CollectionAccumulator;
import org.tandemnd.Archive;
import org.tandemnd.Compiled;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.Tape;
import scala.Tuple2;

/**
 * An array whose rows are cut into blocks, which Spark schedules and recovers. Maps are lazy, and each reduction is a
 * job. Blocks must agree in their dtype and in all extents but the first.
 *
 * <p>A function is serialised when it is given, with copies of the arrays that it refers to. All that it makes is freed
 * once its block is done, also if it fails. A Generator that it makes from a seed has a stream for each block.
 */
public final class DistributedArray {
  private final JavaRDD<Shard> shards;
  private final Pipeline pipeline;

  /** A function of one array. */
  public interface Unary extends UnaryOperator<NDArray>, Serializable {}

  /** A function of two arrays. */
  public interface Binary extends BinaryOperator<NDArray>, Serializable {}

  /** From a block and the parameters, an array of one element. */
  public interface Loss extends BiFunction<NDArray, NDArray[], NDArray>, Serializable {}

  /** A result of a block, from the block and its position in its partition. */
  private interface Action<T> extends BiFunction<NDArray, Integer, T>, Serializable {}

  /** Gives a task its action. No scope is open then. */
  private interface Setup<T> extends Supplier<Action<T>>, Serializable {}

  private interface Combine<T> extends BinaryOperator<T>, Serializable {}

  private DistributedArray(JavaRDD<Shard> shards, Pipeline pipeline) {
    this.shards = shards;
    this.pipeline = pipeline;
  }

  private DistributedArray(JavaRDD<Shard> shards) {
    this(shards, new Pipeline());
  }

  /**
   * A block for each file. A path may have wildcards, and a folder stands for its .npy files, in the order of their
   * names.
   */
  public static DistributedArray fromNpy(JavaSparkContext spark, String... paths) {
    return new DistributedArray(new ShardFiles(spark, ".npy").open(spark, paths, NDArray::loadNpy));
  }

  /** The same for one tensor of each safetensors file. */
  public static DistributedArray fromSafetensors(JavaSparkContext spark, String tensor, String... paths) {
    return new DistributedArray(new ShardFiles(spark, ".safetensors").open(spark, paths, bytes -> {
      try (Archive archive = Archive.openSafetensors(bytes)) {
        return archive.load(tensor);
      }
    }));
  }

  /**
   * A matrix of these columns, or with none of all. They must be numeric. A null is NaN, and for integers a null or a
   * fraction is an error.
   */
  public static DistributedArray fromDataFrame(Dataset<Row> frame, DataType type, String... columns) {
    return new DistributedArray(FrameBlocks.of(frame, type, columns));
  }

  /** The RDD's arrays are copied, and not closed. */
  public static DistributedArray fromRdd(JavaRDD<NDArray> blocks) {
    return new DistributedArray(blocks.mapPartitions(arrays
        -> numbered(
            arrays, (block, at) -> TaskResources.use(() -> Shard.holding(TaskContext.getPartitionId(), at, block)))));
  }

  /** Runs any ops on each block. The result may have another dtype and shape, and another count of rows. */
  public DistributedArray map(Unary function) {
    return new DistributedArray(shards, pipeline.then(function));
  }

  /** The same with a small operand, which is broadcast to the executors: {@code map(mean, NDArray::sub)}. */
  public DistributedArray map(NDArray operand, Binary function) {
    return map(block -> function.apply(block, operand));
  }

  /** The product with a small matrix or vector. */
  public DistributedArray mmul(NDArray small) {
    return map(small, NDArray::mmul);
  }

  /**
   * An array that Spark keeps once it has been computed, in the JVM's memory or on disk. Where the level is
   * deserialised, an executor also keeps its blocks in native memory and on the tasks' GPU, up to
   * {@code spark.tandem.residentMemory} in all.
   */
  public DistributedArray persist(StorageLevel level) {
    // A setting that is no size fails here, and not in the tasks of a later job.
    ResidentBlock.limitIn(shards.context().conf());
    Pipeline maps = pipeline;
    return new DistributedArray(
        shards.map(shard -> maps.run(shard, (block, layout) -> shard.persisted(block))).persist(level));
  }

  /** Lets go of what {@link #persist} kept. */
  public void unpersist() {
    shards.unpersist();
  }

  /** The blocks, for Spark's own operations. Close them, or leave them to the garbage collector. */
  public JavaRDD<NDArray> toRdd() {
    Pipeline maps = pipeline;
    return shards.map(shard -> maps.run(shard, (block, layout) -> block.detach()));
  }

  /** Combines a result of each block, in a tree that keeps their order. */
  public NDArray reduce(Unary ofBlock, Binary combine) {
    return aggregate(forEachBlock((block, at) -> ofBlock.apply(block)), combine::apply);
  }

  /** The extents of the whole. */
  public long[] shape() {
    return aggregate(forEachBlock((block, at) -> block.shape()), (a, b) -> {
      a[0] += b[0];
      return a;
    });
  }

  /** The sum of the rows. Integers give 64-bit integers, floats float64, and complex numbers complex128. */
  public NDArray sum() {
    return reduce(block -> widened(block).sum(0), NDArray::addi);
  }

  /** The mean of the rows, in float64 or complex128. */
  public NDArray mean() {
    try (Scope scope = new Scope()) {
      NDArray[] sums =
          sums(forEachBlock((block, at) -> new NDArray[] {inDouble(block).sum(0), NDArray.scalar(block.size(0))}));
      return scope.keep(sums[0].div(sums[1]));
    }
  }

  /** The greatest of each column. */
  public NDArray max() {
    return extreme(rows -> rows.max(0));
  }

  /** The least of each column. */
  public NDArray min() {
    return extreme(rows -> rows.min(0));
  }

  /** The conjugate transpose of a matrix times the matrix, in float64 or complex128. */
  public NDArray gram() {
    return reduce(block -> {
      if (block.rank() != 2) {
        throw new IllegalArgumentException("gram needs a matrix, not " + block.shapeInfo());
      }
      NDArray wide = inDouble(block);
      return (wide.dataType().isComplex() ? wide.conj() : wide).transpose().mmul(wide);
    }, NDArray::addi);
  }

  /**
   * The same loss, which {@link #valueAndGrad} runs with its gradient as a {@link Compiled} function, and under the
   * same rules. An executor traces it once for each shape of block, so make it once and use it for all the steps.
   */
  public static Loss compile(Loss loss) {
    return new CompiledLoss(loss);
  }

  /** The sum of the blocks' losses in float64, and its gradient for each parameter. */
  public Tape.ValueAndGrad valueAndGrad(Loss loss, NDArray... parameters) {
    try (Scope scope = new Scope()) {
      NDArray[] sums =
          sums(loss instanceof CompiledLoss compiled ? replaying(compiled, parameters)
                                                     : forEachBlock((block, at) -> lossTerms(loss, block, parameters)));
      NDArray[] gradients = new NDArray[parameters.length];
      for (int i = 0; i < gradients.length; i++) {
        gradients[i] = scope.keep(sums[i].castTo(parameters[i].dataType()));
      }
      return new Tape.ValueAndGrad(scope.keep(sums[parameters.length]), gradients);
    }
  }

  /** The whole, on the driver. */
  public NDArray collect() {
    try (Scope scope = new Scope()) {
      return scope.keep(Ops.concat(inOrder((block, at) -> block).toArray(NDArray[] ::new)));
    }
  }

  /** Writes a file for each block into a new folder, which cannot be opened until it is whole. */
  public void saveNpy(String folder) {
    save(folder, ".npy", (block, at) -> block.toNpy());
  }

  /** The same as safetensors files of one tensor. */
  public void saveSafetensors(String folder, String tensor) {
    save(folder, ".safetensors", (block, at) -> Archive.toSafetensors(Map.of(tensor, block), Map.of()));
  }

  private void save(String folder, String suffix, Action<byte[]> encode) {
    Pipeline maps = pipeline;
    CollectionAccumulator<Partial<Boolean>> written = shards.context().collectionAccumulator();
    JavaPairRDD<String, byte[]> files =
        shards.mapPartitionsToPair(partition -> numbered(partition, (shard, at) -> maps.run(shard, (block, layout) -> {
          written.add(Partial.of(layout, true));
          String name = String.format(Locale.ROOT, "part-%05d-%05d%s", TaskContext.getPartitionId(), at, suffix);
          return new Tuple2<>(name, encode.apply(block, at));
        })));
    ShardOutput.save(files, folder, () -> Partial.valuesOf(written.value()));
  }

  /** A block's gradient for each parameter, and then its loss. */
  static NDArray[] lossTerms(Loss loss, NDArray block, NDArray[] parameters) {
    Tape.ValueAndGrad own = Tape.valueAndGrad(given -> loss.apply(block, given), parameters);
    NDArray[] terms = new NDArray[parameters.length + 1];
    Arrays.setAll(terms, i -> widened(i < parameters.length ? own.gradients()[i] : own.value()));
    return terms;
  }

  private static Setup<NDArray[]> replaying(CompiledLoss loss, NDArray[] parameters) {
    Packed<NDArray[]> beforeTheBlock = Packed.data(Arrays.copyOf(parameters, parameters.length + 1));
    return () -> {
      Compiled terms = loss.inThisJvm();
      return (block, at) -> {
        NDArray[] arguments = beforeTheBlock.get();
        arguments[arguments.length - 1] = block;
        return terms.call(arguments);
      };
    };
  }

  /** Each block gets its own copy of the action, and of the arrays that it refers to. */
  private static <T> Setup<T> forEachBlock(Action<T> action) {
    Packed<Action<T>> packed = Packed.function(action);
    return () -> (block, at) -> packed.get().apply(block, at);
  }

  private static NDArray inDouble(NDArray array) {
    return array.castTo(array.dataType().isComplex() ? DataType.COMPLEX128 : DataType.FLOAT64);
  }

  private static NDArray widened(NDArray array) {
    return FrameBlocks.isInexact(array.dataType()) ? inDouble(array) : array;
  }

  // A partial result keeps its axis of rows, as a block may have none.
  private NDArray extreme(Unary ofRows) {
    Unary kept = rows -> rows.size(0) == 0 ? rows : Ops.expandDims(ofRows.apply(rows), 0);
    try (NDArray row = reduce(kept, (a, b) -> kept.apply(Ops.concat(a, b)))) {
      return ofRows.apply(row);
    }
  }

  private NDArray[] sums(Setup<NDArray[]> terms) {
    return aggregate(terms, (a, b) -> {
      for (int i = 0; i < a.length; i++) {
        a[i].addi(b[i]);
      }
      return a;
    });
  }

  private <T> JavaRDD<Partial<T>> partials(Setup<T> setup) {
    Pipeline maps = pipeline;
    return shards.mapPartitions(partition -> {
      Action<T> action = setup.get();
      return numbered(
          partition, (shard, at) -> maps.run(shard, (block, layout) -> Partial.of(layout, action.apply(block, at))));
    });
  }

  private <T> List<T> inOrder(Action<T> action) {
    return Partial.valuesOf(partials(forEachBlock(action)).collect());
  }

  private <T> T aggregate(Setup<T> setup, Combine<T> combine) {
    Packed<Combine<T>> ofPair = Packed.function(combine);
    Partial.Merge<T> merge = (a, b) -> TaskResources.use(() -> a.with(b, ofPair::get));
    return OrderedTree.combine(partials(setup), merge).get();
  }

  private static <T, R> Iterator<R> numbered(Iterator<T> items, BiFunction<T, Integer, R> function) {
    AtomicInteger count = new AtomicInteger();
    return StreamSupport.stream(Spliterators.spliteratorUnknownSize(items, 0), false)
        .map(item -> function.apply(item, count.getAndIncrement()))
        .iterator();
  }
}

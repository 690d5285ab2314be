package org.tandemnd.spark;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.Partitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/**
 * Combines the results of blocks in their order. Spark's own tree takes them as tasks end, so a float sum would vary.
 */
final class OrderedTree extends Partitioner {
  private static final long serialVersionUID = 1;
  private static final int FEW = 8;

  private final int partitions;
  private final int groupSize;

  private OrderedTree(int partitions) {
    this.partitions = partitions;
    groupSize = (int) Math.ceil(Math.sqrt(partitions));
  }

  static <T> Partial<T> combine(JavaRDD<Partial<T>> partials, Partial.Merge<T> merge) {
    JavaRDD<Partial<T>> totals = partials.mapPartitions(items -> List.of(fold(items, merge)).iterator());
    if (totals.getNumPartitions() > FEW) {
      totals = totals.mapToPair(total -> new Tuple2<>(TaskContext.getPartitionId(), total))
                   .repartitionAndSortWithinPartitions(new OrderedTree(totals.getNumPartitions()))
                   .values()
                   .mapPartitions(items -> List.of(fold(items, merge)).iterator());
    }
    return fold(totals.collect().iterator(), merge);
  }

  private static <T> Partial<T> fold(Iterator<Partial<T>> items, Partial.Merge<T> merge) {
    Partial<T> total = Partial.none();
    while (items.hasNext()) {
      total = merge.apply(total, items.next());
    }
    return total;
  }

  @Override
  public int numPartitions() {
    return (partitions + groupSize - 1) / groupSize;
  }

  @Override
  public int getPartition(Object key) {
    return (Integer) key / groupSize;
  }
}

package org.tandemnd.spark;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.tandemnd.Device;
import org.tandemnd.NDArray;

/**
 * The native copy of a block that Spark holds in an executor's memory. Blocks get one until the executor's limit is
 * reached, and none is evicted for another: jobs read all the blocks in turn, so each would go just before its use.
 */
final class ResidentBlock {
  private static final AtomicLong RESIDENT_BYTES = new AtomicLong();

  private NDArray array;
  private long bytes;

  static long limitIn(SparkConf settings) {
    return settings.getSizeAsBytes("spark.tandem.residentMemory", "128m");
  }

  /** Returns an array of the open scope. It is a copy, as a function may write into its block. */
  NDArray load(Supplier<NDArray> deserialise) {
    NDArray resident;
    synchronized (this) {
      if (array == null) {
        NDArray loaded = deserialise.get();
        if (!reserve(loaded.length() * loaded.dataType().width())) {
          return loaded;
        }
        array = loaded.detach();
      }
      resident = array.view();
    }
    try (resident) {
      return resident.syncTo(Device.current()).dup();
    }
  }

  synchronized void free() {
    if (array != null) {
      array.close();
      array = null;
      RESIDENT_BYTES.addAndGet(-bytes);
    }
  }

  private boolean reserve(long wanted) {
    long room = limitIn(SparkEnv.get().conf()) - wanted;
    bytes = wanted;
    return RESIDENT_BYTES.getAndUpdate(used -> used <= room ? used + wanted : used) <= room;
  }
}

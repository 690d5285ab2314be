package org.tandemnd.spark;

import java.io.Serializable;
import java.util.function.Supplier;
import org.tandemnd.NDArray;

/** Where a block comes from, and how errors name it. */
final class Shard implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1;

  final String name;
  /** Tells the blocks of an array apart, for their random draws. */
  final long stream;
  private final Packed<Loader> loader;
  private final boolean isPersisted;
  /** Null until the block has been loaded from this very object. */
  private transient ResidentBlock resident;

  interface Loader extends Supplier<NDArray>, Serializable {}

  private Shard(String name, long stream, Packed<Loader> loader, boolean isPersisted) {
    this.name = name;
    this.stream = stream;
    this.loader = loader;
    this.isPersisted = isPersisted;
  }

  static Shard loading(String name, long stream, Loader loader) {
    return new Shard(name, stream, Packed.function(loader), false);
  }

  /** It keeps a copy. */
  static Shard holding(int partition, int position, NDArray block) {
    return new Shard(nameOf(partition, position), (long) partition << 32 | position, Packed.data(() -> block), false);
  }

  /** The same shard, with a copy of this block, for Spark to keep. */
  Shard persisted(NDArray block) {
    return new Shard(name, stream, Packed.data(() -> block), true);
  }

  static String nameOf(int partition, int position) {
    return "block " + position + " of partition " + partition;
  }

  /** Returns an array of the open scope. */
  NDArray load() {
    ResidentBlock kept = isPersisted ? residentIfSeenBefore() : null;
    return kept == null ? loader.get().get() : kept.load(() -> loader.get().get());
  }

  /** Spark calls this when it drops the shard from an executor's memory. */
  @Override
  public synchronized void close() {
    if (resident != null) {
      resident.free();
      resident = null;
    }
  }

  // Only a shard that Spark holds in memory is loaded twice. One from a disk or from another executor is a new object
  // for each task, and nobody would close it.
  private synchronized ResidentBlock residentIfSeenBefore() {
    ResidentBlock known = resident;
    if (known == null) {
      resident = new ResidentBlock();
    }
    return known;
  }
}

package org.tandemnd.spark;

import java.io.Serializable;
import java.util.function.Supplier;
import org.tandemnd.NDArray;

/** Where a block comes from, and how errors name it. */
final class Shard implements Serializable {
  private static final long serialVersionUID = 1;

  final String name;
  /** Tells the blocks of an array apart, for their random draws. */
  final long stream;
  private final Packed<Loader> loader;

  interface Loader extends Supplier<NDArray>, Serializable {}

  private Shard(String name, long stream, Packed<Loader> loader) {
    this.name = name;
    this.stream = stream;
    this.loader = loader;
  }

  static Shard loading(String name, long stream, Loader loader) {
    return new Shard(name, stream, Packed.function(loader));
  }

  /** It keeps a copy. */
  static Shard holding(int partition, int position, NDArray block) {
    return new Shard(nameOf(partition, position), (long) partition << 32 | position, Packed.data(() -> block));
  }

  /** The same shard, with a copy of this block. */
  Shard holding(NDArray block) {
    return new Shard(name, stream, Packed.data(() -> block));
  }

  static String nameOf(int partition, int position) {
    return "block " + position + " of partition " + partition;
  }

  NDArray load() {
    return loader.get().get();
  }
}

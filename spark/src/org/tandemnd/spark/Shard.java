package org.tandemnd.spark;

import java.io.Serializable;
import java.util.function.Supplier;
import org.tandemnd.NDArray;

/** Where a block comes from, and how errors name it. */
final class Shard implements Serializable {
  private static final long serialVersionUID = 1;

  final String name;
  private final Packed<Loader> loader;

  interface Loader extends Supplier<NDArray>, Serializable {}

  private Shard(String name, Packed<Loader> loader) {
    this.name = name;
    this.loader = loader;
  }

  static Shard loading(String name, Loader loader) {
    return new Shard(name, Packed.function(loader));
  }

  /** It keeps a copy. */
  static Shard holding(String name, NDArray block) {
    return new Shard(name, Packed.data(() -> block));
  }

  static String nameOf(int partition, int position) {
    return "block " + position + " of partition " + partition;
  }

  NDArray load() {
    return loader.get().get();
  }
}

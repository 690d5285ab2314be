package org.tandemnd;

import java.util.Arrays;
import java.util.Objects;

/**
 * One entry of {@link Indexing#get(Index...)}, under NumPy's rules: negative positions count from the end, and bounds
 * are clamped.
 */
public final class Index {
  // In Python's notation, where ? stands for the array.
  private final String text;
  private final NDArray array;

  private Index(String text, NDArray array) {
    this.text = text;
    this.array = array;
  }

  /** One position. The axis is dropped. */
  public static Index point(long position) {
    return new Index(Long.toString(position), null);
  }

  /** {@code :} */
  public static Index all() {
    return every(1);
  }

  /** {@code ::step}, so that -1 reverses the axis. */
  public static Index every(long step) {
    return step < 0 ? range(Long.MAX_VALUE, Long.MIN_VALUE, step) : range(0, Long.MAX_VALUE, step);
  }

  /** {@code start:} */
  public static Index from(long start) {
    return interval(start, Long.MAX_VALUE);
  }

  /** {@code start:stop} */
  public static Index interval(long start, long stop) {
    return range(start, stop, 1);
  }

  /** {@code start:stop:step}. It is not called interval, as ND4J's takes the step second. */
  public static Index range(long start, long stop, long step) {
    return new Index(start + ":" + stop + ":" + step, null);
  }

  /** A new axis of extent 1. */
  public static Index newAxis() {
    return new Index("None", null);
  }

  /** As many whole axes as the other entries leave. */
  public static Index ellipsis() {
    return new Index("...", null);
  }

  /** These positions of an axis. */
  public static Index indices(long... positions) {
    return new Index(Arrays.toString(Require.nonNull(positions, "positions")), null);
  }

  /** An array of positions, or a mask of bools for as many axes as it has. */
  public static Index of(NDArray array) {
    return new Index("?", Require.nonNull(array, "array"));
  }

  static String keyOf(Index[] indices) {
    StringBuilder key = new StringBuilder();
    for (Index index : Require.nonNull(indices, "indices")) {
      key.append(Require.nonNull(index, "an index").text).append(',');
    }
    return key.toString();
  }

  static NDArray[] arraysOf(Index[] indices) {
    return Arrays.stream(indices).map(index -> index.array).filter(Objects::nonNull).toArray(NDArray[] ::new);
  }
}

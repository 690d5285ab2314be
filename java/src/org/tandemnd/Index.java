package org.tandemnd;

/**
 * One entry of {@link NDArray#get}, under NumPy's rules: negative positions count from the end, and bounds are
 * clamped.
 */
public final class Index {
  private final char kind;
  private final long start;
  private final long stop;
  private final long step;

  private Index(char kind, long start, long stop, long step) {
    this.kind = kind;
    this.start = start;
    this.stop = stop;
    this.step = step;
  }

  /** One position. The axis is dropped. */
  public static Index point(long position) {
    return new Index('i', position, 0, 0);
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
    return new Index(':', start, stop, step);
  }

  /** A new axis of extent 1. */
  public static Index newAxis() {
    return new Index('n', 0, 0, 0);
  }

  /** As many whole axes as the other entries leave. */
  public static Index ellipsis() {
    return new Index('.', 0, 0, 0);
  }

  static NDArray select(NDArray array, Index[] indices) {
    char[] kinds = new char[Require.nonNull(indices, "indices").length];
    long[] ranges = new long[3 * kinds.length];
    for (int i = 0; i < kinds.length; i++) {
      Index index = Require.nonNull(indices[i], "an index");
      kinds[i] = index.kind;
      ranges[3 * i] = index.start;
      ranges[3 * i + 1] = index.stop;
      ranges[3 * i + 2] = index.step;
    }
    return Ops.slice(array, ranges, new String(kinds));
  }
}

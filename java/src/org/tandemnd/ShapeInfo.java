package org.tandemnd;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The dtype, extents and strides of an array. It is immutable. */
public final class ShapeInfo {
  /** Rank, extents, strides, extras, element-wise stride and order. Rank 0 has one unused extent and stride. */
  final long[] words;

  ShapeInfo(long[] words) {
    this.words = words;
  }

  /** A dense layout in C order. The library checks it. */
  static ShapeInfo dense(DataType type, long[] shape) {
    int rank = Require.nonNull(shape, "shape").length;
    long[] words = new long[wordCount(rank)];
    words[0] = rank;
    long stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
      words[1 + axis] = shape[axis];
      words[1 + rank + axis] = stride;
      stride *= Math.max(words[1 + axis], 1);
    }
    words[words.length - 3] = Require.nonNull(type, "type").extras;
    words[words.length - 1] = 'c';
    return new ShapeInfo(words);
  }

  ShapeInfo inOrder(char order) {
    long[] changed = toLongArray();
    changed[words.length - 1] = order;
    return new ShapeInfo(changed);
  }

  static int wordCount(long rank) {
    return 2 * Math.max((int) rank, 1) + 4;
  }

  /** The number of axes. */
  public int rank() {
    return (int) words[0];
  }

  /** The extent of each axis. */
  public long[] shape() {
    return Arrays.copyOfRange(words, 1, 1 + rank());
  }

  /** The step of each axis, in elements. */
  public long[] strides() {
    return Arrays.copyOfRange(words, 1 + rank(), 1 + 2 * rank());
  }

  /** The number of elements. */
  public long length() {
    long length = 1;
    for (int axis = 0; axis < rank(); axis++) {
      length *= words[1 + axis];
    }
    return length;
  }

  /** The type of the elements. */
  public DataType dataType() {
    return DataType.ofExtras(words[words.length - 3]);
  }

  /** 'c' or 'f'. It is a hint, as the strides decide. */
  public char ordering() {
    return (char) words[words.length - 1];
  }

  /** Whether the elements lie next to each other in C order. */
  public boolean isContiguous() {
    long step = 1;
    for (int axis = rank() - 1; axis >= 0; axis--) {
      if (words[1 + axis] != 1 && words[1 + rank() + axis] != step) {
        return length() == 0;
      }
      step *= words[1 + axis];
    }
    return true;
  }

  /** The flattened form, which is bit for bit libnd4j's. */
  public long[] toLongArray() {
    return words.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ShapeInfo info && Arrays.equals(words, info.words);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(words);
  }

  /** Such as {@code float32 [2,3]}. */
  @Override
  public String toString() {
    return dataType().label() + " " + Arrays.toString(shape()).replace(" ", "");
  }
}

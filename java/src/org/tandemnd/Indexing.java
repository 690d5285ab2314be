package org.tandemnd;

import java.lang.ref.Reference;
import java.util.Arrays;

/**
 * NumPy's indexing of an {@link NDArray}. A key is a list of {@link Index}, or a text in Python's notation in which
 * each {@code ?} stands for the next of the arrays that follow it: {@code x.get("?, ::-1", rows)}. Those hold integers,
 * or are masks of bools. The methods that write return this array.
 */
public sealed interface Indexing permits NDArray {
  /** {@code x.get("1:3, ::-1")} is {@code x[1:3, ::-1]}. It is a view unless the key has an array or a list. */
  default NDArray get(String key, NDArray... arrays) {
    byte[] text = Native.encode(key, "key");
    long[] handles = handlesOf(arrays);
    try {
      return NDArray.adopt(
          Garbage.allocate(() -> Native.index(self().handle, text, handles, ThreadState.get().context())));
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(arrays);
    }
  }

  /** {@code x.get(point(1), interval(0, 4))} is {@code x[1, 0:4]}. */
  default NDArray get(Index... indices) {
    return get(Index.keyOf(indices), Index.arraysOf(indices));
  }

  /** {@code x[key] = values}, broadcast and converted. At a repeated index the last stays. */
  default NDArray put(String key, NDArray values, NDArray... arrays) {
    return write(key, values, arrays, false);
  }

  /** {@code x[key] = value} */
  default NDArray put(String key, Number value, NDArray... arrays) {
    try (NDArray scalar = NDArray.scalar(value)) {
      return put(key, scalar, arrays);
    }
  }

  /** {@code x[indices] = values} */
  default NDArray put(Index[] indices, NDArray values) {
    return put(Index.keyOf(indices), values, Index.arraysOf(indices));
  }

  /** {@code x[indices] = value} */
  default NDArray put(Index[] indices, Number value) {
    return put(Index.keyOf(indices), value, Index.arraysOf(indices));
  }

  /** {@code x[key] += values}, once for each time that an index occurs. */
  default NDArray addAt(String key, NDArray values, NDArray... arrays) {
    return write(key, values, arrays, true);
  }

  /** {@code x[key] += value}, once for each time that an index occurs. */
  default NDArray addAt(String key, Number value, NDArray... arrays) {
    try (NDArray scalar = NDArray.scalar(value)) {
      return addAt(key, scalar, arrays);
    }
  }

  /** An element as a Long or a Double. The indices are those of {@link NDArray#getDouble}. */
  default Number getNumber(long... indices) {
    return Transfers.numberAt(self(), indices);
  }

  /** A view of one row of a matrix, as a vector. */
  default NDArray getRow(long row) {
    return self().matrix().slice(row);
  }

  /** A view of one column of a matrix, as a vector. */
  default NDArray getColumn(long column) {
    return self().matrix().slice(column, 1);
  }

  /** A copy of these rows of a matrix. */
  default NDArray getRows(int... rows) {
    return self().matrix().get(Arrays.toString(Require.nonNull(rows, "rows")));
  }

  /** A copy of these columns of a matrix. */
  default NDArray getColumns(int... columns) {
    return self().matrix().get(":," + Arrays.toString(Require.nonNull(columns, "columns")));
  }

  /** Writes one row of a matrix. */
  default NDArray putRow(long row, NDArray source) {
    return self().matrix().putSlice(row, source);
  }

  /** Writes one column of a matrix. */
  default NDArray putColumn(long column, NDArray source) {
    boolean isUpright = Require.nonNull(source, "source").isColumnVector();
    return self().matrix().put(":," + column + (isUpright ? ",None" : ""), source);
  }

  /** The number of slices along the first axis. */
  default long slices() {
    return self().size(0);
  }

  /** A view of one slice along the first axis. */
  default NDArray slice(long position) {
    return get(Long.toString(position));
  }

  /** A view of one slice along an axis. */
  default NDArray slice(long position, int axis) {
    self().size(axis);
    return get(":,".repeat(Math.floorMod(axis, self().rank())) + position);
  }

  /** Writes one slice along the first axis. */
  default NDArray putSlice(long position, NDArray source) {
    return put(Long.toString(position), source);
  }

  private NDArray self() {
    return (NDArray) this;
  }

  private static long[] handlesOf(NDArray[] arrays) {
    long[] handles = new long[Require.nonNull(arrays, "arrays").length];
    Arrays.setAll(handles, i -> Require.nonNull(arrays[i], "an index").handle);
    return handles;
  }

  private NDArray write(String key, NDArray values, NDArray[] arrays, boolean adds) {
    try {
      Native.indexPut(self().handle, Native.encode(key, "key"), handlesOf(arrays),
          Require.nonNull(values, "values").handle, adds, ThreadState.get().context());
      return self();
    } finally {
      Reference.reachabilityFence(this);
      Reference.reachabilityFence(values);
      Reference.reachabilityFence(arrays);
    }
  }
}

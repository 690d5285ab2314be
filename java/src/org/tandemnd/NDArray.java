package org.tandemnd;

import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * An N-dimensional array in native memory. Views share memory with the array that they came from, and keep it alive.
 *
 * <p>Closing an array, by hand or with a {@link Scope}, frees its memory as soon as no view needs it. An array that is
 * just dropped is freed after a garbage collection. Using a closed one throws {@link TandemException.Closed}. Any
 * number of threads may read an array at once, and one may close it while others compute with it.
 *
 * <p>Operands broadcast and promote as in NumPy 2. A {@link Number} takes the array's dtype, except that a Float or
 * Double with an array of integers gives float64. Methods whose names end in i write into this array and return it.
 * The methods that compute are in {@link ChainedOps} and {@link DerivedOps}, and those that index in {@link Indexing}.
 *
 * <p>It is serialised as the bytes of a .npy file, of which there may be up to 2^31 - 9.
 */
public final class NDArray implements DerivedOps, Indexing, AutoCloseable, Serializable {
  private static final long serialVersionUID = 1;

  final transient long handle;
  /** The scope that will close it, or null. */
  transient volatile Scope scope;
  final transient Cleaner.Cleanable cleanable;
  private transient volatile boolean closed;
  private transient ShapeInfo info;

  NDArray(ThreadState thread, long handle) {
    this.handle = handle;
    cleanable = Garbage.watch(thread, this, handle);
    if (thread.scope != null) {
      thread.scope.add(this);
    }
  }

  static NDArray adopt(long handle) {
    return new NDArray(ThreadState.get(), handle);
  }

  // Making arrays

  /** A float64 copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(double[] values, long... shape) {
    return Transfers.fromJava(values, DataType.FLOAT64, shape);
  }

  /** A float32 copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(float[] values, long... shape) {
    return Transfers.fromJava(values, DataType.FLOAT32, shape);
  }

  /** An int64 copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(long[] values, long... shape) {
    return Transfers.fromJava(values, DataType.INT64, shape);
  }

  /** An int32 copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(int[] values, long... shape) {
    return Transfers.fromJava(values, DataType.INT32, shape);
  }

  /** An int16 copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(short[] values, long... shape) {
    return Transfers.fromJava(values, DataType.INT16, shape);
  }

  /** An int8 copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(byte[] values, long... shape) {
    return Transfers.fromJava(values, DataType.INT8, shape);
  }

  /** A bool copy of the values, which are in C order. With no shape it is a vector. */
  public static NDArray of(boolean[] values, long... shape) {
    return Transfers.fromJava(values, DataType.BOOL, shape);
  }

  /** A float64 matrix of these rows. */
  public static NDArray of(double[][] rows) {
    return ofNested(rows);
  }

  /** A float32 matrix of these rows. */
  public static NDArray of(float[][] rows) {
    return ofNested(rows);
  }

  /** An int64 matrix of these rows. */
  public static NDArray of(long[][] rows) {
    return ofNested(rows);
  }

  /** An int32 matrix of these rows. */
  public static NDArray of(int[][] rows) {
    return ofNested(rows);
  }

  /**
   * A copy of Java arrays that are nested to any depth, such as a {@code double[][][]} or a {@code boolean[][]}. Its
   * dtype is that of their primitive type, and those at one depth must have one length.
   */
  public static NDArray ofNested(Object nested) {
    return NestedArrays.read(nested);
  }

  /** An array of zeros. */
  public static NDArray zeros(DataType type, long... shape) {
    return Transfers.zeros(ShapeInfo.dense(type, shape));
  }

  /** An array of ones. */
  public static NDArray ones(DataType type, long... shape) {
    return Ops.fill(shape, 1, type);
  }

  /** A weak scalar: like a literal in NumPy, it takes the dtype of the arrays that it is combined with. */
  public static NDArray scalar(Number value) {
    Require.nonNull(value, "value");
    if (value instanceof BigDecimal decimal && Math.abs(decimal.doubleValue()) >= 0x1p53
        && Math.abs(decimal.doubleValue()) < 0x1p63) {
      return scalar(decimal.toBigInteger());
    }
    if (value instanceof BigInteger big && big.bitLength() > 63) {
      throw new TandemException.BadInput("the scalar " + big + " is out of range for int64");
    }
    boolean integer = value instanceof Integer || value instanceof Long || value instanceof Short
        || value instanceof Byte || value instanceof BigInteger || value instanceof AtomicLong
        || value instanceof AtomicInteger || value instanceof LongAdder || value instanceof LongAccumulator;
    return adopt(integer ? Native.scalar(value.longValue()) : Native.scalar(value.doubleValue()));
  }

  /** A weak complex scalar: it gives complex64 with float32 or complex64, and otherwise complex128. */
  public static NDArray complexScalar(double real, double imag) {
    return adopt(Native.scalar(real, imag));
  }

  /**
   * A C-ordered array on the remaining bytes of a direct buffer, with no copy. With no shape it is a vector of them
   * all. The buffer must be in native byte order, and is kept until the array and its views are gone. A read-only
   * buffer gives a read-only array.
   */
  public static NDArray wrap(ByteBuffer buffer, DataType type, long... shape) {
    return Transfers.wrap(buffer, type, shape, false);
  }

  /** Reads a NumPy file. */
  public static NDArray loadNpy(Path path) {
    return Format.NPY.load(path);
  }

  /** The same for a file's contents. */
  public static NDArray loadNpy(byte[] bytes) {
    return Format.NPY.load(bytes);
  }

  /** Reads what ND4J's Nd4j.write or Nd4j.saveBinary wrote. */
  public static NDArray loadNd4j(Path path) {
    return Format.ND4J.load(path);
  }

  /** The same for a file's contents. */
  public static NDArray loadNd4j(byte[] bytes) {
    return Format.ND4J.load(bytes);
  }

  /** Writes a NumPy file. An existing one is replaced only once the new one is whole. */
  public void saveNpy(Path path) {
    Format.NPY.save(path, Map.of("", this), Map.of());
  }

  /** The contents of such a file. */
  public byte[] toNpy() {
    return Format.NPY.toBytes(Map.of("", this), Map.of());
  }

  /** Writes a file as ND4J's Nd4j.saveBinary does. An existing one is replaced only once the new one is whole. */
  public void saveNd4j(Path path) {
    Format.ND4J.save(path, Map.of("", this), Map.of());
  }

  /** The contents of such a file. */
  public byte[] toNd4j() {
    return Format.ND4J.toBytes(Map.of("", this), Map.of());
  }

  private Object writeReplace() {
    return SerialForm.of(this);
  }

  private void readObject(ObjectInputStream stream) throws InvalidObjectException {
    throw new InvalidObjectException("an NDArray is read only from its serial form");
  }

  // Lifetime

  /** Lets go of the memory. Closing again does nothing. */
  @Override
  public void close() {
    synchronized (cleanable) {
      closed = true;
    }
    scope = null;
    cleanable.clean();
  }

  /** Whether it has been closed, by hand or by its scope. */
  public boolean isClosed() {
    return closed;
  }

  /** Takes the array out of its scope, so that it outlives it. Returns this. */
  public NDArray detach() {
    shapeInfo();
    scope = null;
    return this;
  }

  // Description

  /** The dtype, extents and strides. */
  public ShapeInfo shapeInfo() {
    ShapeInfo known = info;
    if (known != null && !closed) {
      return known;
    }
    // The library's words last only until the handle is released.
    synchronized (cleanable) {
      if (closed) {
        throw new TandemException.Closed("the array is closed");
      }
      known = new ShapeInfo(with(Native::shapeInfo));
    }
    info = known;
    return known;
  }

  /** The extent of each axis. */
  public long[] shape() {
    return shapeInfo().shape();
  }

  /** The step of each axis, in elements. */
  public long[] strides() {
    return shapeInfo().strides();
  }

  /** The number of axes. */
  public int rank() {
    return shapeInfo().rank();
  }

  /** The number of elements. */
  public long length() {
    return shapeInfo().length();
  }

  /** The type of the elements. */
  public DataType dataType() {
    return shapeInfo().dataType();
  }

  /** 'c' or 'f'. It is a hint, as the strides decide. */
  public char ordering() {
    return shapeInfo().ordering();
  }

  /** The extent of an axis. A negative one counts from the end. */
  public long size(int axis) {
    long[] shape = shape();
    if (axis < -shape.length || axis >= shape.length) {
      throw new TandemException.BadParams("axis " + axis + " is out of range for " + shapeInfo());
    }
    return shape[axis < 0 ? axis + shape.length : axis];
  }

  /** The rows of a matrix. */
  public long rows() {
    return matrix().size(0);
  }

  /** The columns of a matrix. */
  public long columns() {
    return matrix().size(1);
  }

  /** Whether it is 0-d, or like ND4J's scalars has one element in at most two axes. */
  public boolean isScalar() {
    return rank() <= 2 && length() == 1;
  }

  /** Whether it is a row or a column. */
  public boolean isVector() {
    return isRowVector() || isColumnVector();
  }

  /** Whether it has one axis, or is a matrix of one row, with more than one element. */
  public boolean isRowVector() {
    return (rank() == 1 || (rank() == 2 && rows() == 1)) && length() > 1;
  }

  /** Whether it is a matrix of one column, with more than one element. */
  public boolean isColumnVector() {
    return rank() == 2 && columns() == 1 && length() > 1;
  }

  /** Whether it has two axes. */
  public boolean isMatrix() {
    return rank() == 2;
  }

  /** Whether it is a matrix with as many rows as columns. */
  public boolean isSquare() {
    return isMatrix() && rows() == columns();
  }

  /** Whether the extents are the same. */
  public boolean equalShapes(NDArray other) {
    return Arrays.equals(shape(), Require.nonNull(other, "other").shape());
  }

  /** Whether it has no elements. */
  public boolean isEmpty() {
    return length() == 0;
  }

  /** Whether writing it is an error. */
  public boolean isReadOnly() {
    return with(Native::isReadOnly);
  }

  /** The text that NumPy would print. */
  @Override
  public String toString() {
    return closed ? "NDArray (closed)" : Native.decode(with(Native::toText));
  }

  // Elements

  /**
   * Reads an element. One index counts elements in C order, and several are coordinates. Where an integer is read or
   * written, a fraction is dropped, and a value that is out of its range is an error: only {@link #castTo} narrows.
   */
  public double getDouble(long... indices) {
    return with(own -> Native.getDouble(own, Require.nonNull(indices, "indices")));
  }

  /** See {@link #getDouble}. */
  public float getFloat(long... indices) {
    return with(own -> Native.getFloat(own, Require.nonNull(indices, "indices")));
  }

  /** See {@link #getDouble}. */
  public long getLong(long... indices) {
    return with(own -> Native.getLong(own, Require.nonNull(indices, "indices")));
  }

  /** See {@link #getDouble}. */
  public int getInt(long... indices) {
    return with(own -> Native.getInt(own, Require.nonNull(indices, "indices")));
  }

  /** Writes an element, converted as by {@link #getDouble}. Returns this. */
  public NDArray putScalar(long[] indices, double value) {
    run(own -> Native.set(own, Require.nonNull(indices, "indices"), value));
    return this;
  }

  /** Writes the element at this place in C order. Returns this. */
  public NDArray putScalar(long index, double value) {
    return putScalar(new long[] {index}, value);
  }

  /** Writes an element of a matrix. Returns this. */
  public NDArray putScalar(long row, long column, double value) {
    return putScalar(new long[] {row, column}, value);
  }

  /** Writes an element, converted as by {@link #getDouble}. Returns this. */
  public NDArray putScalar(long[] indices, long value) {
    run(own -> Native.set(own, Require.nonNull(indices, "indices"), value));
    return this;
  }

  /** Writes the element at this place in C order. Returns this. */
  public NDArray putScalar(long index, long value) {
    return putScalar(new long[] {index}, value);
  }

  /** Writes an element of a matrix. Returns this. */
  public NDArray putScalar(long row, long column, long value) {
    return putScalar(new long[] {row, column}, value);
  }

  /** Writes an element of an array of rank 3. Returns this. */
  public NDArray putScalar(long i, long j, long k, double value) {
    return putScalar(new long[] {i, j, k}, value);
  }

  /** Writes an element of an array of rank 3. Returns this. */
  public NDArray putScalar(long i, long j, long k, long value) {
    return putScalar(new long[] {i, j, k}, value);
  }

  /** Writes an element. Returns this. */
  public NDArray putScalar(int[] indices, double value) {
    return putScalar(Arrays.stream(Require.nonNull(indices, "indices")).asLongStream().toArray(), value);
  }

  /** Writes an element. Returns this. */
  public NDArray putScalar(int[] indices, long value) {
    return putScalar(Arrays.stream(Require.nonNull(indices, "indices")).asLongStream().toArray(), value);
  }

  /**
   * All the elements in C order, converted as by {@link #getDouble}. Java has no complex numbers, so those are read
   * through {@link #real} and {@link #imag}, and made by {@link Ops#complex}.
   */
  public double[] toDoubleArray() {
    return Transfers.toJava(this, DataType.FLOAT64, double[] ::new);
  }

  /** See {@link #toDoubleArray}. */
  public float[] toFloatArray() {
    return Transfers.toJava(this, DataType.FLOAT32, float[] ::new);
  }

  /** See {@link #toDoubleArray}. */
  public long[] toLongArray() {
    return Transfers.toJava(this, DataType.INT64, long[] ::new);
  }

  /** See {@link #toDoubleArray}. */
  public int[] toIntArray() {
    return Transfers.toJava(this, DataType.INT32, int[] ::new);
  }

  /** See {@link #toDoubleArray}. */
  public short[] toShortArray() {
    return Transfers.toJava(this, DataType.INT16, short[] ::new);
  }

  /** See {@link #toDoubleArray}. Java has no unsigned byte, so uint8 elements keep their bits. */
  public byte[] toByteArray() {
    return Transfers.toJava(this, dataType() == DataType.UINT8 ? DataType.UINT8 : DataType.INT8, byte[] ::new);
  }

  /** Whether each element is not zero, in C order. */
  public boolean[] toBooleanArray() {
    return Transfers.toBooleans(this);
  }

  /** The rows of a matrix. */
  public double[][] toDoubleMatrix() {
    return toNested(double[][].class);
  }

  /** The rows of a matrix. */
  public float[][] toFloatMatrix() {
    return toNested(float[][].class);
  }

  /** The rows of a matrix. */
  public long[][] toLongMatrix() {
    return toNested(long[][].class);
  }

  /** The rows of a matrix. */
  public int[][] toIntMatrix() {
    return toNested(int[][].class);
  }

  /** The elements as Java arrays with a level for each axis: {@code x.toNested(double[][][].class)}. */
  public <T> T toNested(Class<T> type) {
    return NestedArrays.write(this, type);
  }

  /**
   * The memory of a C-contiguous array, with no copy and in native byte order. It stays valid as long as the buffer or
   * one made from it is reachable, even if the array is closed. Until then a device op copies the array in and out
   * each time, so that neither side sees stale values.
   */
  public ByteBuffer asByteBuffer() {
    return Transfers.share(this);
  }

  /** Copies the elements to the device now, and not when an op there first needs them. Returns this. */
  public NDArray syncTo(Device device) {
    run(own -> Native.sync(own, Require.nonNull(device, "device").context));
    return this;
  }

  // Views

  /** Another array on the same elements, which is closed on its own. */
  public NDArray view() {
    long[] words = shapeInfo().words;
    return adopt(with(own -> Native.view(own, words)));
  }

  /**
   * The elements in C order under a new shape, of which one extent may be -1. It is a view where the strides allow
   * one.
   */
  public NDArray reshape(long... shape) {
    return Ops.reshape(this, shape);
  }

  /** The same with the elements taken in order 'c' or 'f'. */
  public NDArray reshape(char order, long... shape) {
    if (order != 'c' && order != 'f') {
      throw new TandemException.BadParams("order must be 'c' or 'f', not code " + (int) order);
    }
    return Op.builtIn("reshape").inputs(this).iArgs(-order).iArgs(shape).execute()[0];
  }

  /** The elements in C order as a vector, which is a view where the strides allow one. */
  public NDArray ravel() {
    return reshape(length());
  }

  /** A view with the axes in this order. */
  public NDArray permute(long... axes) {
    return Ops.permute(this, axes);
  }

  /** A view with the axes in reverse order. */
  public NDArray transpose() {
    return Ops.transpose(this);
  }

  /** A view with two axes exchanged. */
  public NDArray swapAxes(int first, int second) {
    return Ops.swapaxes(this, first, second);
  }

  /** A view broadcast to this shape. It is read-only if it repeats elements. */
  public NDArray broadcast(long... shape) {
    return Ops.broadcastTo(this, shape);
  }

  // Copying

  /** A copy in this array's memory order. */
  public NDArray dup() {
    return castTo(dataType());
  }

  /** A copy in order 'c' or 'f'. */
  public NDArray dup(char order) {
    return Transfers.zeros(ShapeInfo.dense(dataType(), shape()).inOrder(order)).assign(this);
  }

  /** A copy in another dtype. Floats round once and integers wrap; a float saturates as an integer, and NaN gives 0. */
  public NDArray castTo(DataType type) {
    return Ops.cast(this, type);
  }

  /** Writes the source, broadcast and converted, into this array. Returns this. */
  public NDArray assign(NDArray source) {
    return Ops.assignInto(this, this, source);
  }

  /** Fills this array. Returns this. */
  public NDArray assign(Number value) {
    try (NDArray scalar = scalar(value)) {
      return assign(scalar);
    }
  }

  /** Runs a native call, during which the array must not be collected. */
  <T> T with(LongFunction<T> call) {
    try {
      return call.apply(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void run(LongConsumer call) {
    try {
      call.accept(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  NDArray matrix() {
    if (rank() != 2) {
      throw new TandemException.BadRank(shapeInfo() + " is not a matrix");
    }
    return this;
  }
}

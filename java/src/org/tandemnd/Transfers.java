package org.tandemnd;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Moves elements between NDArrays and Java's arrays and buffers. */
final class Transfers {
  private static final int MAX_JAVA_LENGTH = Integer.MAX_VALUE - 8;

  private Transfers() {}

  static NDArray zeros(ShapeInfo info) {
    return NDArray.adopt(Garbage.allocate(() -> Native.create(info.words)));
  }

  /** A copy of a primitive array whose elements have the width of `type`. */
  static NDArray fromJava(Object values, DataType type, long[] shape) {
    int length = Array.getLength(Require.nonNull(values, "values"));
    ShapeInfo info = ShapeInfo.dense(type, Require.nonNull(shape, "shape").length > 0 ? shape : new long[] {length});
    // In double the product cannot wrap round to the right number.
    if (Arrays.stream(info.shape()).asDoubleStream().reduce(1, (a, b) -> a * b) != length) {
      throw new TandemException.BadShape(length + " values do not fill " + info);
    }
    NDArray array = zeros(info);
    array.run(handle -> Native.write(handle, values, (long) length * type.width()));
    return array;
  }

  /** The elements in C order as `type`, in a primitive array of that width. */
  static <T> T toJava(NDArray array, DataType type, IntFunction<T> newArray) {
    ShapeInfo info = array.shapeInfo();
    T values = newArray.apply(javaLength(info.length(), "elements"));
    try (NDArray own = array.view()) {
      own.run(handle -> Native.read(handle, type.code, values, info.length() * type.width(), Device.CPU.context));
    }
    return values;
  }

  /** Returns the one element of an array, and closes that. */
  static Number takeNumber(NDArray array) {
    try (array) {
      return numberAt(array);
    }
  }

  static Number numberAt(NDArray array, long... indices) {
    // A conditional expression would make both a double.
    if (array.dataType().isFloat()) {
      return array.getDouble(indices);
    }
    return array.getLong(indices);
  }

  static boolean[] toBooleans(NDArray array) {
    // Borrowed memory may hold other bytes than 0 and 1, which a Java boolean must not.
    try (NDArray truth = Op.builtIn("cast").inputs(array).dArgs(DataType.BOOL).device(Device.CPU).execute()[0]) {
      return toJava(truth, DataType.UINT8, boolean[] ::new);
    }
  }

  static NDArray wrap(ByteBuffer buffer, DataType type, long[] shape, boolean immutable) {
    ShapeInfo info = layoutOn(buffer, type, shape);
    int flags = immutable ? Native.IMMUTABLE : buffer.isReadOnly() ? Native.READ_ONLY : 0;
    return NDArray.adopt(Native.wrap(buffer.slice(), info.words, flags));
  }

  /** Checks a buffer whose remaining bytes are about to be wrapped. */
  static ShapeInfo layoutOn(ByteBuffer buffer, DataType type, long[] shape) {
    if (!Require.nonNull(buffer, "buffer").isDirect()) {
      throw new TandemException.BadInput("only a direct buffer can be wrapped: use ByteBuffer.allocateDirect");
    }
    if (Require.nonNull(type, "type").width() > 1 && buffer.order() != ByteOrder.nativeOrder()) {
      throw new TandemException.BadInput(
          "the buffer is " + buffer.order() + ": call order(ByteOrder.nativeOrder()) before filling it");
    }
    ByteBuffer rest = buffer.slice();
    boolean whole = Require.nonNull(shape, "shape").length == 0;
    if (whole && rest.capacity() % type.width() != 0) {
      throw new TandemException.BadShape(
          rest.capacity() + " bytes are not a whole number of " + type.label() + " elements");
    }
    ShapeInfo info = ShapeInfo.dense(type, whole ? new long[] {rest.capacity() / type.width()} : shape);
    Garbage.noteWrapped(rest.capacity());
    return info;
  }

  /** The buffer has a handle of its own. Buffers derived from it keep it reachable. */
  static ByteBuffer share(NDArray array) {
    ShapeInfo info = array.shapeInfo();
    if (!info.isContiguous()) {
      throw new TandemException.BadShape(
          info + " with strides " + Arrays.toString(info.strides()) + " is not contiguous in C order: use dup('c')");
    }
    int bytes = javaLength(info.length() * info.dataType().width(), "bytes");
    boolean readOnly = array.isReadOnly();
    long handle = array.with(own -> Native.view(own, info.words));
    ByteBuffer buffer;
    try {
      buffer = Native.map(handle, bytes, !readOnly);
    } catch (RuntimeException | Error e) {
      Native.release(handle);
      throw e;
    }
    Garbage.watch(ThreadState.get(), buffer, handle);
    return (readOnly ? buffer.asReadOnlyBuffer() : buffer).order(ByteOrder.nativeOrder());
  }

  static int javaLength(long count, String what) {
    if (count > MAX_JAVA_LENGTH) {
      throw new TandemException.BadShape(
          count + " " + what + " are too many for Java's limit of " + MAX_JAVA_LENGTH + ": take a slice");
    }
    return (int) count;
  }
}

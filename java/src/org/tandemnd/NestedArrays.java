package org.tandemnd;

import java.lang.reflect.Array;
import java.util.Map;
import java.util.function.Function;

/** Converts between NDArrays and Java's arrays of arrays. */
final class NestedArrays {
  private record Primitive(DataType type, Function<NDArray, Object> flatten) {}

  private static final Map<Class<?>, Primitive> PRIMITIVES =
      Map.of(double.class, new Primitive(DataType.FLOAT64, NDArray::toDoubleArray), float.class,
          new Primitive(DataType.FLOAT32, NDArray::toFloatArray), long.class,
          new Primitive(DataType.INT64, NDArray::toLongArray), int.class,
          new Primitive(DataType.INT32, NDArray::toIntArray), short.class,
          new Primitive(DataType.INT16, NDArray::toShortArray), byte.class,
          new Primitive(DataType.INT8, NDArray::toByteArray), boolean.class,
          new Primitive(DataType.BOOL, NDArray::toBooleanArray));

  private final long[] shape;
  private final Class<?> element;
  private Object flat;
  private int next;

  private NestedArrays(Class<?> type) {
    int rank = 0;
    Class<?> inner = type;
    for (; inner.isArray(); inner = inner.getComponentType()) {
      rank++;
    }
    if (rank == 0 || !PRIMITIVES.containsKey(inner)) {
      throw new TandemException.BadDataType(type.getSimpleName() + " is no array of primitive numbers or booleans");
    }
    shape = new long[rank];
    element = inner;
  }

  static NDArray read(Object nested) {
    NestedArrays all = new NestedArrays(Require.nonNull(nested, "nested").getClass());
    double length = 1;
    Object first = nested;
    for (int axis = 0; axis < all.shape.length; axis++) {
      all.shape[axis] = first == null ? 0 : Array.getLength(first);
      length *= all.shape[axis];
      first = all.shape[axis] > 0 ? Array.get(first, 0) : null;
    }
    all.flat = Array.newInstance(all.element, Transfers.javaLength((long) length, "elements"));
    all.copy(nested, 0, 0, true);
    return Transfers.fromJava(all.flat, PRIMITIVES.get(all.element).type, all.shape);
  }

  static <T> T write(NDArray array, Class<T> type) {
    NestedArrays all = new NestedArrays(Require.nonNull(type, "type"));
    if (array.rank() != all.shape.length) {
      throw new TandemException.BadRank(
          array.shapeInfo() + " is not a " + (all.shape.length == 2 ? "matrix" : type.getSimpleName()));
    }
    int[] lengths = new int[all.shape.length];
    for (int axis = 0; axis < lengths.length; axis++) {
      all.shape[axis] = lengths[axis] = Transfers.javaLength(array.size(axis), "rows");
    }
    all.flat = PRIMITIVES.get(all.element).flatten.apply(array);
    Object nested = Array.newInstance(all.element, lengths);
    all.copy(nested, 0, 0, false);
    return type.cast(nested);
  }

  /** Copies a part, which is at this position of the part around it, into the flat array or out of it. */
  private void copy(Object part, int axis, int position, boolean intoFlat) {
    if (part == null || Array.getLength(part) != shape[axis]) {
      throw new TandemException.BadShape("row " + position + " does not have the " + shape[axis] + " elements of row 0"
          + (shape.length > 2 ? ", on axis " + axis : ""));
    }
    int length = (int) shape[axis];
    if (axis == shape.length - 1) {
      System.arraycopy(
          intoFlat ? part : flat, intoFlat ? 0 : next, intoFlat ? flat : part, intoFlat ? next : 0, length);
      next += length;
      return;
    }
    for (int i = 0; i < length; i++) {
      copy(Array.get(part, i), axis + 1, i, intoFlat);
    }
  }
}

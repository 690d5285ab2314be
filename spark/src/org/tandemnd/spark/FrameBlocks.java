package org.tandemnd.spark;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;

/** Cuts a partition of a DataFrame into blocks. Integers never pass through a double. */
final class FrameBlocks implements Iterator<Shard> {
  private static final int BLOCK_ELEMENTS = 1 << 20;

  private final Iterator<Row> rows;
  private final DataType type;
  private final String[] names;
  private int position;

  private FrameBlocks(Iterator<Row> rows, DataType type, String[] names) {
    this.rows = rows;
    this.type = type;
    this.names = names;
  }

  static JavaRDD<Shard> of(Dataset<Row> frame, DataType type, String[] columns) {
    String[] names = columns.length > 0 ? columns.clone() : frame.columns();
    if (names.length == 0) {
      throw new IllegalArgumentException("the DataFrame has no column");
    }
    Column[] numbers = new Column[names.length];
    for (int i = 0; i < names.length; i++) {
      StructField field = frame.schema().apply(names[i]);
      if (!(field.dataType() instanceof NumericType)) {
        throw new IllegalArgumentException(
            "the column " + names[i] + " has " + field.dataType().sql() + ", not numbers");
      }
      numbers[i] = frame.col('`' + names[i].replace("`", "``") + '`');
    }
    return frame.select(numbers).javaRDD().mapPartitions(rows -> new FrameBlocks(rows, type, names));
  }

  static boolean isInexact(DataType type) {
    return type.name().contains("FLOAT") || type.isComplex();
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public Shard next() {
    return TaskResources.use(this::nextBlock);
  }

  @SuppressWarnings("try")
  private Shard nextBlock() {
    String name = Shard.nameOf(TaskContext.getPartitionId(), position);
    boolean asFloats = isInexact(type);
    int capacity = Math.max(BLOCK_ELEMENTS / names.length, 1) * names.length;
    double[] floats = new double[asFloats ? capacity : 0];
    long[] integers = new long[asFloats ? 0 : capacity];
    int count = 0;
    while (count < capacity && rows.hasNext()) {
      Row row = rows.next();
      for (int column = 0; column < names.length; column++, count++) {
        if (asFloats) {
          floats[count] = row.isNullAt(column) ? Double.NaN : row.<Number>getAs(column).doubleValue();
        } else if (row.isNullAt(column)) {
          throw new IllegalArgumentException(name + ": " + type + " cannot hold a null of " + names[column]);
        } else {
          integers[count] = wholeNumber(row.getAs(column), name, names[column]);
        }
      }
    }
    try (Scope temporaries = new Scope()) {
      NDArray values = asFloats ? NDArray.of(Arrays.copyOf(floats, count)) : NDArray.of(Arrays.copyOf(integers, count));
      NDArray wide = values.reshape(-1, names.length);
      NDArray block = wide.castTo(type);
      if (!asFloats) {
        requireUnchanged(name, block, wide);
      }
      return Shard.holding(TaskContext.getPartitionId(), position++, block);
    }
  }

  private long wholeNumber(Number value, String name, String column) {
    try {
      return value instanceof BigDecimal decimal              ? decimal.longValueExact()
          : value instanceof Double || value instanceof Float ? new BigDecimal(value.doubleValue()).longValueExact()
                                                              : value.longValue();
    } catch (ArithmeticException | NumberFormatException e) {
      throw new IllegalArgumentException(name + ": " + type + " cannot hold the " + value + " of " + column, e);
    }
  }

  private void requireUnchanged(String name, NDArray block, NDArray wide) {
    NDArray changed = Ops.notEquals(block, wide).max(0);
    if (changed.max().getInt() != 0) {
      throw new IllegalArgumentException(
          name + ": " + type + " cannot hold all of " + names[changed.argMax().getInt()]);
    }
  }
}

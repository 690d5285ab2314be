package org.tandemnd.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import org.tandemnd.NDArray;

/** What all the blocks of an array must agree on, before its maps and after them, and the shard where it was seen. */
final class Layout implements Serializable {
  private static final long serialVersionUID = 1;

  private final String shard;
  private final String rows;

  Layout(String shard, NDArray stored, NDArray mapped) {
    this.shard = shard;
    rows = rowsOf(stored) + (rowsOf(stored).equals(rowsOf(mapped)) ? "" : " that are mapped to " + rowsOf(mapped));
  }

  /** Null if they agree. */
  String disagreement(Layout other) {
    return rows.equals(other.rows)
        ? null
        : "the blocks disagree: " + shard + " has " + rows + ", but " + other.shard + " has " + other.rows;
  }

  private static String rowsOf(NDArray block) {
    if (block.rank() == 0) {
      throw new IllegalArgumentException("a block must have an axis of rows");
    }
    return block.dataType().name().toLowerCase(Locale.ROOT) + " rows of shape "
        + Arrays.toString(Arrays.copyOfRange(block.shape(), 1, block.rank()));
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.DataType;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Table;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;
import org.tandemnd.Tape;

/** What an ND4J or NumPy user types. */
final class EverydayTest {
  @Test
  void keysAreNumPys() {
    NDArray x = counting(3, 3);
    assertHolds(x.get("1:3, ::-1"), 6, 5, 4, 9, 8, 7);
    assertHolds(x.get("[0, -1], ?", NDArray.of(new int[] {2, 0})), 3, 7);
    assertHolds(x.get(Index.of(x.gt(7))), 8, 9);
    assertHolds(x.get(Index.all(), Index.indices(1)), 2, 5, 8);
    assertArrayEquals(new long[] {1, 3}, x.get("None, ..., 0").shape());
    assertHolds(x.getRows(2, 0).getColumns(1), 8, 2);
    assertHolds(Tape.grad(a -> a.get("[0, 0, 2], 1").sum()).apply(x), 0, 2, 0, 0, 0, 0, 0, 1, 0);
    x.put("?", 0, x.lt(3)).addAt("[2, 2], 0", 10).get("1").addi(1);
    assertHolds(x, 0, 0, 3, 5, 6, 7, 27, 8, 9);
    assertFails(TandemException.BadParams.class, "1:a", () -> x.get("0, 1:a"));
    assertFails(TandemException.BadInput.class, "3", () -> x.put("[0, 3]", 1));
    assertEquals(0, x.getDouble(0, 0));
  }

  @Test
  void numbersAndEnumsAreArguments() {
    NDArray x = NDArray.of(new float[] {1, 2, 3});
    assertHolds(Ops.pow(x, 2), 1, 4, 9);
    assertEquals(DataType.FLOAT32, Ops.subtract(0.5, x).dataType());
    assertHolds(Ops.select(x.gt(1), x, -1), -1, 2, 3);
    assertHolds(Ops.pad(x, new long[] {2, 0}, Ops.PadMode.WRAP), 2, 3, 1, 2, 3);
  }

  @Test
  void methodsDoAsInNd4j() {
    NDArray x = counting(2, 3);
    assertHolds(x.subRowVector(x.mean(0)).abs().sum(1), 4.5, 4.5);
    assertHolds(x.dup().muliColumnVector(NDArray.of(new double[] {1, -1})).amax(0), 4, 5, 6);
    assertHolds(x.std(1), 1, 1);
    assertHolds(x.var(false, 0), 2.25, 2.25, 2.25);
    assertEquals(3.5, x.medianNumber());
    assertEquals(3L, x.gte(4).sumNumber());
    assertEquals(5, NDArray.of(new byte[] {3, 0}).distance2(NDArray.of(new byte[] {0, 4})));
    assertEquals(0, counting(3).distance1(counting(3, 1)));
    assertHolds(x.dup().putColumn(0, counting(2, 1)), 1, 2, 3, 2, 5, 6);
    assertTrue(x.equalsWithEps(x.add(1e-7), 1e-5) && x.gt(0).all() && x.lt(0).none());
    assertFalse(x.equalsWithEps(x.transpose(), 9) || x.isVector() || x.isSquare());
  }

  @Test
  void nestedArraysGoInAndOut() {
    int[][][] nested = {{{1, 2}}, {{3, 4}}};
    NDArray x = NDArray.ofNested(nested);
    assertEquals("int32 [2,1,2]", x.shapeInfo().toString());
    assertArrayEquals(nested, x.toNested(int[][][].class));
    assertArrayEquals(new boolean[][] {{false, false}, {true, true}}, x.get(":, 0").gt(2).toNested(boolean[][].class));
    assertFails(TandemException.BadShape.class, "row 1 does not have", () -> NDArray.ofNested(new int[][] {{1}, {}}));
    assertFails(TandemException.BadRank.class, "[2,1,2]", () -> x.toNested(int[][].class));
  }

  @Test
  void tablesKeepTheirNames(@TempDir Path folder) {
    new Table(counting(2, 2), List.of("größe", "=b")).saveCsv(folder.resolve("t.csv"));
    Table table = Table.loadCsv(folder.resolve("t.csv"));
    assertEquals(List.of("größe", "=b"), table.names());
    assertHolds(table.column("=b"), 2, 4);
    assertHolds(Table.loadCsv(table.toCsv(), new Table.CsvOptions().columns("größe")).values(), 1, 3);
    byte[] ambiguous = "a;b\n1,250;2\n".getBytes(StandardCharsets.UTF_8);
    assertFails(TandemException.FileError.class, "line 2", () -> Table.loadCsv(ambiguous, new Table.CsvOptions()));
    assertHolds(Table.loadCsv(ambiguous, new Table.CsvOptions().decimal(',')).values(), 1.25, 2);
  }

  @Test
  void printOptionsHoldUntilTheyAreSetAgain() {
    Tandem.setPrintOptions(2, 3, 1, 75, false);
    try {
      assertEquals("[0.33 ... 1.33]", counting(4).div(3).toString());
    } finally {
      Tandem.setPrintOptions(8, 1000, 3, 75, false);
    }
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.Archive;
import org.tandemnd.DataType;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.TandemException;

/** Making, reading, slicing and saving arrays. */
final class ArrayTest {
  @Test
  void primitiveArraysComeBackExactly() {
    long[] longs = {Long.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1};
    assertArrayEquals(longs, NDArray.of(longs).toLongArray());
    assertEquals(longs[2], NDArray.of(longs).getLong(-1));
    double[] doubles = {-0.0, Double.NaN, Double.MIN_VALUE};
    assertHolds(NDArray.of(doubles), doubles);
    assertArrayEquals(new float[] {0.1f}, NDArray.of(new float[] {0.1f}).toFloatArray());
    assertArrayEquals(new int[] {-7}, NDArray.of(new int[] {-7}).toIntArray());
    assertArrayEquals(new short[] {-7}, NDArray.of(new short[] {-7}).toShortArray());
    assertArrayEquals(new byte[] {-7}, NDArray.of(new byte[] {-7}).toByteArray());
    assertArrayEquals(new boolean[] {true, false}, NDArray.of(new boolean[] {true, false}).toBooleanArray());
    assertArrayEquals(new boolean[] {true, false, true}, NDArray.of(new double[] {0.5, 0, 256}).toBooleanArray());
    assertArrayEquals(
        new double[][] {{1, 3}, {2, 4}}, NDArray.of(new int[][] {{1, 2}, {3, 4}}).transpose().toDoubleMatrix());
    assertHolds(NDArray.of(new float[0], 3, 0).add(1));
  }

  @Test
  void everyDtypeHasItsWidthAndConverts() {
    for (DataType type : DataType.values()) {
      NDArray array = NDArray.ones(type, 2, 3);
      assertEquals(type, array.dataType());
      assertEquals(type, counting(2).castTo(type).dataType());
      assertEquals(6 * type.width(), array.asByteBuffer().capacity());
      assertHolds(array.getRow(1).real(), 1, 1, 1);
    }
    assertEquals(Integer.MAX_VALUE, NDArray.of(new double[] {1e30}).castTo(DataType.INT32).getInt(0));
  }

  @Test
  void anArrayDescribesItself() {
    NDArray array = NDArray.zeros(DataType.FLOAT, 3, 4);
    assertArrayEquals(new long[] {2, 3, 4, 4, 1, 8192, 1, 99}, array.shapeInfo().toLongArray());
    assertEquals(List.of(3L, 4L, 4L, 12L), List.of(array.rows(), array.columns(), array.size(-1), array.length()));
    assertArrayEquals(new long[] {1, 3}, array.dup('f').strides());
    assertEquals('f', array.transpose().dup().ordering());
    assertEquals("[[1. 2.]\n [3. 4.]]", counting(2, 2).toString());
    assertEquals(0, NDArray.zeros(DataType.INT8).rank());
  }

  @Test
  void arithmeticHasNd4jsNamesAndNumpysTypes() {
    NDArray x = NDArray.of(new float[] {1, 2, 4});
    NDArray y = NDArray.of(new float[] {8, 8, 8});
    assertEquals(DataType.FLOAT32, x.mul(0.5).dataType());
    assertEquals(DataType.BFLOAT16, x.castTo(DataType.BFLOAT16).rdiv(0.5).dataType());
    assertEquals(DataType.INT8, NDArray.of(new byte[] {1}).add(1).dataType());
    assertEquals(DataType.FLOAT64, NDArray.of(new int[] {1}).mul(0.5).dataType());
    assertEquals(Long.MAX_VALUE, NDArray.of(new long[] {1}).add(Long.MAX_VALUE - 1).getLong());
    assertEquals(Long.MAX_VALUE, NDArray.of(new long[1]).add(java.math.BigInteger.valueOf(Long.MAX_VALUE)).getLong());
    assertHolds(x.add(y).sub(1).mul(x).div(2), 4, 9, 22);
    assertHolds(x.rsub(y), 7, 6, 4);
    assertHolds(x.rdiv(y), 8, 4, 2);
    assertSame(x, x.addi(1).subi(y).muli(2).divi(4).rsubi(1));
    assertHolds(x, 4, 3.5, 2.5);
    assertHolds(y.rdivi(2), 0.25, 0.25, 0.25);
    assertFails(TandemException.BadDataType.class, "cannot take a result", () -> NDArray.of(new int[] {1}).muli(0.5));
    assertFails(TandemException.BadInput.class, "300 is out of range", () -> NDArray.of(new byte[] {1}).add(300));
  }

  @Test
  void viewsWriteThroughAndCopiesDoNot() {
    NDArray a = counting(3, 3);
    NDArray copy = a.dup();
    a.getRow(0).muli(10);
    a.getColumn(-1).putScalar(1, 0.5);
    a.putScalar(2, 0, -7).putScalar(new int[] {2, 1}, -8);
    assertHolds(a, 10, 20, 30, 4, 5, 0.5, -7, -8, 9);
    assertEquals(0.5, a.getDouble(1, 2));
    assertHolds(copy.get(Index.every(-2), Index.from(1)), 8, 9, 2, 3);
    assertHolds(copy.get(Index.range(2, 0, -1), Index.interval(0, 1)), 7, 4);
    assertArrayEquals(new long[] {1, 3}, copy.get(Index.newAxis(), Index.ellipsis(), Index.point(1)).shape());
    assertHolds(copy.permute(1, 0).reshape(-1), 1, 4, 7, 2, 5, 8, 3, 6, 9);
    assertHolds(counting(2, 3).reshape('f', -1), 1, 4, 2, 5, 3, 6);
    assertHolds(copy.neg().max(0).ravel(), -1, -2, -3);
    copy.reshape(9).assign(0);
    assertHolds(copy.putRow(1, counting(3)).putColumn(0, NDArray.scalar(6)), 6, 0, 0, 6, 2, 3, 6, 0, 0);
  }

  @Test
  void badArgumentsAreTypedExceptions() {
    NDArray a = counting(2, 3);
    assertFails(
        TandemException.BadShape.class, "3 values do not fill float64 [2,2]", () -> NDArray.of(new double[3], 2, 2));
    assertFails(TandemException.BadShape.class, "do not fill", () -> NDArray.of(new double[0], 1L << 32, 1L << 32));
    assertFails(TandemException.BadShape.class, "negative", () -> NDArray.of(new double[4], -2, -2));
    assertFails(TandemException.BadShape.class, "row 1", () -> NDArray.of(new float[][] {{1}, {2, 3}}));
    assertFails(TandemException.BadShape.class, "overflows", () -> NDArray.zeros(DataType.INT8, Long.MAX_VALUE, 2));
    assertFails(TandemException.BadRank.class, "rank 33", () -> NDArray.zeros(DataType.INT8, new long[33]));
    assertFails(TandemException.OutOfMemory.class, "cannot allocate", () -> NDArray.zeros(DataType.INT8, 1L << 55));
    assertFails(TandemException.BadInput.class, "index 3", () -> a.getDouble(0, 3));
    assertFails(TandemException.BadInput.class, "out of range", () -> a.putScalar(Long.MIN_VALUE, 1));
    assertFails(TandemException.BadInput.class, "index 2", () -> a.getRow(2));
    assertFails(TandemException.BadRank.class, "not a matrix", () -> a.getRow(0).getRow(0));
    assertFails(TandemException.BadParams.class, "step cannot be 0", () -> a.get(Index.every(0)));
    assertFails(TandemException.BadParams.class, "axis 2", () -> a.size(2));
    assertFails(TandemException.BadParams.class, "order", () -> a.dup('\u0163'));
    assertFails(TandemException.BadOutput.class, "overlaps itself", () -> a.broadcast(2, 2, 3).addi(1));
    assertFails(TandemException.BadInput.class, "values is null", () -> NDArray.of((double[]) null));
    assertFails(TandemException.BadInput.class, "dtype is null", () -> a.castTo(null));
    assertFails(TandemException.BadInput.class, "add: y is null", () -> a.add((NDArray) null));
    assertHolds(a, 1, 2, 3, 4, 5, 6);
  }

  @Test
  void filesKeepTheirNamesAndValues(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("zählung 😀 %s.npy");
    counting(2, 2).mul(2).transpose().saveNpy(file);
    assertTrue(Files.exists(file));
    assertHolds(NDArray.loadNpy(file), 2, 6, 4, 8);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 140));
    assertFails(TandemException.FileError.class, file.toString(), () -> NDArray.loadNpy(file));
    assertFails(
        TandemException.FileError.class, "not a file", () -> NDArray.loadNpy(Path.of(java.net.URI.create("jrt:/x"))));
    assertHolds(NDArray.loadNpy(counting(3).toNpy()), 1, 2, 3);
    assertFails(TandemException.FileError.class, "ND4J", () -> NDArray.loadNd4j(counting(3).toNpy()));
  }

  @Test
  void nd4jFilesAreWrittenAndRead(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("array.bin");
    counting(2, 2).mul(2).transpose().saveNd4j(file);
    assertHolds(NDArray.loadNd4j(file), 2, 6, 4, 8);
    ByteArrayOutputStream dataSet = new ByteArrayOutputStream();
    dataSet.write(3); // It has features and labels.
    dataSet.write(Files.readAllBytes(file));
    dataSet.write(counting(2).toNd4j());
    Files.write(file, dataSet.toByteArray());
    try (Archive onDisk = Archive.openNd4j(file); Archive inMemory = Archive.openNd4j(dataSet.toByteArray())) {
      assertHolds(onDisk.load("features"), 2, 6, 4, 8);
      assertHolds(inMemory.load("labels"), 1, 2);
    }
  }

  @Test
  void serialisationKeepsEveryDtype() throws IOException, ClassNotFoundException {
    for (DataType type : DataType.values()) {
      NDArray array = counting(2, 2).sub(1).castTo(type).transpose();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
        stream.writeObject(array);
      }
      NDArray back = (NDArray) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
      assertEquals(array.shapeInfo(), back.shapeInfo());
      assertHolds(back.real(), array.real().toDoubleArray());
    }
  }

  @Test
  void complexNumbersAreMadeAndReadByTheirParts() throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
      stream.writeObject(NDArray.complexScalar(0, 1));
    }
    NDArray i = (NDArray) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    NDArray z = Ops.rfft(NDArray.of(new float[] {1, 2, 3, 4})).mul(i);
    assertEquals(DataType.COMPLEX64, z.dataType());
    assertHolds(z.real(), 0, -2, -0.0);
    assertHolds(z.imag(), 10, -2, -2);
    assertEquals(true, z.equalsWithEps(Ops.complex(z.real(), z.imag()).add(1e-6), 1e-5));
    assertEquals(false, z.equalsWithEps(z.conj(), 1e-5));
    assertFails(TandemException.BadDataType.class, "imaginary", z::toDoubleArray);
    assertFails(TandemException.BadDataType.class, "imaginary", () -> z.getDouble(0));
    assertFails(TandemException.BadDataType.class, "imaginary", () -> z.castTo(DataType.FLOAT32));
  }

  @Test
  void archivesKeepNamesAndMetadata(@TempDir Path folder) {
    Path file = folder.resolve("größen");
    Map<String, NDArray> arrays = new TreeMap<>(Map.of("", counting(2), "größe 😀", counting(2, 2).transpose()));
    Map<String, String> metadata = Map.of("😀", "");
    Archive.saveSafetensors(file, arrays, metadata);
    Archive first = Archive.openSafetensors(file);
    assertEquals(metadata, first.metadata());
    Archive.saveNpz(file, arrays, true);
    for (Archive archive : List.of(first, Archive.openNpz(file), Archive.openNpz(Archive.toNpz(arrays, false)),
             Archive.openSafetensors(Archive.toSafetensors(arrays, Map.of())))) {
      assertEquals(List.copyOf(arrays.keySet()), archive.names());
      assertHolds(archive.loadAll().get(""), 1, 2);
      NDArray mapped = archive.map("größe 😀");
      archive.close();
      archive.close();
      assertHolds(mapped, 1, 3, 2, 4);
      assertFails(TandemException.BadOutput.class, "read-only", () -> mapped.addi(1));
      assertFails(TandemException.class, "open archive", () -> archive.load(""));
    }
  }
}

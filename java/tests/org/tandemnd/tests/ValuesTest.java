package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.Archive;
import org.tandemnd.DataType;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.TandemException;

/** Numbers, draws and names come through Java unchanged, or are refused. */
final class ValuesTest {
  private static NDArray deserialised(byte[] bytes) throws IOException, ClassNotFoundException {
    return (NDArray) new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }

  @Test
  void onlyACastNarrows() {
    NDArray large = NDArray.of(new long[] {4_000_000_000L});
    assertFails(TandemException.BadInput.class, "4000000000 is out of range for int32", large::getInt);
    assertFails(TandemException.BadInput.class, "out of range for int32", large::toIntArray);
    assertFails(
        TandemException.BadInput.class, "out of range for uint8", () -> Ops.fill(new long[] {1}, -1, DataType.UINT8));
    assertFails(
        TandemException.BadParams.class, "2^53", () -> Ops.pad(large, new long[] {1, 0}, "constant", (1L << 53) + 1));
    assertFails(TandemException.BadOutput.class, "overlaps itself", () -> large.broadcast(2, 1).putScalar(0, 0, 1));
    assertArrayEquals(new byte[] {-56}, Ops.fill(new long[] {1}, 200, DataType.UINT8).toByteArray());
  }

  @Test
  void largeIntegersAndNamesComeThroughWhole() {
    long large = (1L << 53) + 1;
    LongAdder adder = new LongAdder();
    adder.add(large);
    assertEquals(large, NDArray.scalar(adder).getLong());
    assertEquals(large, NDArray.scalar(BigDecimal.valueOf(large)).getLong());
    assertFails(
        TandemException.BadInput.class, "surrogate", () -> Archive.toNpz(Map.of("a\ud800", NDArray.scalar(1)), false));
  }

  @Test
  void aScalarIsStillWeakAfterItIsSerialised() throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
      stream.writeObject(NDArray.scalar(0.1));
    }
    assertHolds(Ops.greater(NDArray.of(new float[] {0.1f}), deserialised(bytes.toByteArray())), 0);
  }

  @Test
  void anArrayOfFormatVersion1Opens() throws IOException, ClassNotFoundException {
    NDArray array = deserialised(Base64.getDecoder().decode(
        "rO0ABXNyABdvcmcudGFuZGVtbmQuU2VyaWFsRm9ybQAAAAAAAAAAAgACWgAIYmZsb2F0MTZbAANucHl0AAJbQnhwAXVyAAJbQqzz"
        + "F/gGCFTgAgAAeHAAAACIk05VTVBZAQB2AHsnZGVzY3InOiAnPGY0JywgJ2ZvcnRyYW5fb3JkZXInOiBGYWxzZSwgJ3NoYXBlJzog"
        + "KDIsKSwgfSAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIAoAAMA/AAAA"
        + "wA=="));
    assertEquals(DataType.BFLOAT16, array.dataType());
    assertHolds(array, 1.5, -2);
  }

  @Test
  void threadsThatShareAGeneratorNeverRepeatADraw() {
    Generator shared = new Generator(1);
    assertEquals(
        1_000_000, IntStream.range(0, 1_000_000).parallel().mapToLong(unused -> shared.next()).distinct().count());
  }

  @Test
  void aPathKeepsBytesThatTheLocaleCannotDecode(@TempDir Path folder) throws IOException {
    Path path = Path.of(URI.create(folder.toUri() + "z%E4hlung+%20%25.npy"));
    NDArray.of(new int[] {7}).saveNpy(path);
    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(List.of(path), files.toList());
    }
    assertHolds(NDArray.loadNpy(path), 7);
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.awaitCollection;
import static org.tandemnd.tests.Checks.counting;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.DataType;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;

/** Direct ByteBuffers, in both directions. */
final class BufferTest {
  private static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  @Test
  void anOpSeesEachRefillOfAWrappedBuffer() {
    ByteBuffer buffer = direct(16);
    NDArray x = NDArray.wrap(buffer, DataType.FLOAT64);
    buffer.putDouble(0, 4).putDouble(8, 9);
    assertHolds(Ops.sqrt(x), 2, 3);
    buffer.putDouble(0, 16).putDouble(8, 25);
    assertHolds(Ops.sqrt(x), 4, 5);
    x.addi(1);
    assertEquals(26, buffer.getDouble(8));
  }

  @Test
  void anOpSeesEachRefillOfAnArraysOwnBuffer() {
    NDArray x = counting(2, 2).muli(2);
    DoubleBuffer row = x.getRow(1).asByteBuffer().asDoubleBuffer();
    assertEquals(8, row.get(1));
    for (int value = 1; value < 4; value++) {
      row.put(0, value);
      assertEquals(14 + value, x.sum().getDouble());
    }
    x.muli(10);
    assertEquals(30, row.get(0));
  }

  @Test
  void aBufferOutlivesItsArrayAndIsThenFreed() throws InterruptedException {
    long before = Tandem.counter("live_bytes");
    DoubleBuffer derived;
    try (NDArray x = NDArray.ones(DataType.FLOAT64, 40 << 20)) {
      derived = x.asByteBuffer().position(8).slice().order(ByteOrder.nativeOrder()).asDoubleBuffer();
    }
    WeakReference<Object> witness = new WeakReference<>(new Object());
    awaitCollection(() -> witness.refersTo(null));
    Thread.sleep(100);
    assertEquals(1, derived.get(derived.limit() - 1));
    derived = null;
    awaitCollection(() -> Tandem.counter("live_bytes") <= before);
  }

  @Test
  void aWrappedBufferLivesAsLongAsAViewOfIt() throws InterruptedException {
    ByteBuffer buffer = direct(24).putDouble(16, 7).position(8);
    WeakReference<ByteBuffer> watched = new WeakReference<>(buffer);
    NDArray view;
    try (NDArray x = NDArray.wrap(buffer, DataType.FLOAT64, 2, 1)) {
      view = x.getRow(1);
    }
    buffer = null;
    System.gc();
    assertFalse(watched.refersTo(null));
    assertHolds(view, 7);
    view.close();
    awaitCollection(() -> watched.refersTo(null));
  }

  @Test
  void readOnlyBuffersGiveReadOnlyArrays(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("bytes"), new byte[] {1, 2, (byte) 200});
    try (FileChannel channel = FileChannel.open(file)) {
      NDArray x = NDArray.wrap(channel.map(FileChannel.MapMode.READ_ONLY, 0, 3), DataType.UINT8);
      assertEquals(203, x.sum().getLong());
      assertTrue(x.get(Index.from(1)).isReadOnly() && x.asByteBuffer().isReadOnly());
      assertFails(TandemException.BadOutput.class, "read-only", () -> x.addi(1));
      assertFails(TandemException.BadOutput.class, "read-only", () -> x.reshape(1, 3).putScalar(0, 1));
      NDArray flags = NDArray.wrap(channel.map(FileChannel.MapMode.READ_ONLY, 0, 3), DataType.BOOL);
      assertArrayEquals(new boolean[] {true, true, true}, flags.toBooleanArray());
      assertTrue(NDArray.wrap(channel.map(FileChannel.MapMode.READ_ONLY, 0, 0), DataType.UINT8).isEmpty());
    }
  }

  @Test
  void unusableBuffersAreRefused() {
    DataType type = DataType.FLOAT32;
    assertFails(TandemException.BadInput.class, "direct", () -> NDArray.wrap(ByteBuffer.allocate(8), type));
    assertFails(TandemException.BadInput.class, "BIG_ENDIAN", () -> NDArray.wrap(ByteBuffer.allocateDirect(8), type));
    assertFails(TandemException.BadInput.class, "aligned", () -> NDArray.wrap(direct(9).position(1), type));
    assertFails(TandemException.BadShape.class, "does not fit", () -> NDArray.wrap(direct(16).limit(8), type, 3));
    assertFails(TandemException.BadShape.class, "whole number", () -> NDArray.wrap(direct(7), type));
    assertFails(TandemException.BadShape.class, "not contiguous", () -> counting(2, 2).transpose().asByteBuffer());
    assertFails(TandemException.BadShape.class, "not contiguous", () -> counting(1).broadcast(9).asByteBuffer());
    assertEquals(0, NDArray.zeros(type, 0, 3).asByteBuffer().capacity());
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;
import org.tandemnd.Tape;

/** Arrays that are never closed, under a heap too small to notice them. */
final class GarbageTest {
  private static final long MIB = 1 << 20;

  /** Makes and drops this many bytes in arrays of one size, and gives the most that were alive. */
  private static long churn(long total, long size) {
    long most = 0;
    try (NDArray x = NDArray.ones(DataType.FLOAT64, size / 8)) {
      for (long made = 0; made < total; made += size) {
        assertEquals(2, x.add(x).getDouble(-1));
        most = Math.max(most, Tandem.counter("live_bytes"));
      }
    }
    return most;
  }

  @BeforeEach
  void useTheDefaultLimit() {
    Tandem.setGarbageLimit(64 * MIB);
  }

  @AfterEach
  void residentMemoryStayedBounded() throws IOException {
    assertTrue(Checks.processStatus("VmHWM") < 1024 * 1024, Checks.processStatus("VmHWM") + " KiB");
  }

  @Test
  void fiftyGigabytesOfDroppedArraysAreFreed() {
    // The emulator is a hundred times slower.
    long total = Device.current().equals(Device.CPU) ? 50_000_000_000L : 1536 * MIB;
    long most = churn(total, 8 * MIB);
    assertTrue(most < 200 * MIB, most / MIB + " MiB");
  }

  @Test
  void theLimitCanBeSet() {
    Tandem.setGarbageLimit(4 * MIB);
    assertEquals(4 * MIB, Tandem.garbageLimit());
    assertTrue(churn(100 * MIB, MIB / 4) < 16 * MIB);
    assertFails(TandemException.BadParams.class, "positive", () -> Tandem.setGarbageLimit(0));
  }

  @Test
  void arraysInUseMayExceedTheLimit() {
    Tandem.setGarbageLimit(8 * MIB);
    List<NDArray> held = Stream.generate(() -> NDArray.zeros(DataType.INT8, 4 * MIB)).limit(20).toList();
    assertTrue(churn(40 * MIB, MIB) > 80 * MIB);
    held.forEach(NDArray::close);
    assertTrue(churn(100 * MIB, MIB) < 40 * MIB);
  }

  @Test
  void droppedWrappersDoNotUseUpDirectMemory() {
    for (int i = 0; i < 100; i++) {
      assertEquals(MIB, NDArray.wrap(ByteBuffer.allocateDirect(1 << 20), DataType.INT8).length());
    }
  }

  @Test
  void manyThreadsCannotOutrunTheCleaners() {
    List<CompletableFuture<Void>> threads =
        Stream
            .generate(()
                          -> CompletableFuture.runAsync(
                              ()
                                  -> {
                                for (int i = 0; i < 2000; i++) {
                                  NDArray.zeros(DataType.INT8, i % 2 == 0 ? MIB / 4 : 1);
                                }
                              },
                              work -> new Thread(work).start()))
            .limit(32)
            .toList();
    threads.forEach(CompletableFuture::join);
  }

  @Test
  @SuppressWarnings("try")
  void whatIsDroppedInsideAScopeIsCollected() {
    try (Scope scope = new Scope()) {
      assertTrue(churn(400 * MIB, MIB) < 200 * MIB);
    }
  }

  @Test
  void aTapeThatIsDroppedIsCollected() {
    NDArray x = NDArray.ones(DataType.FLOAT64, 2 * MIB);
    recordAndDrop(x);
    churn(256 * MIB, MIB);
    // The write would be refused if the tape still watched x.
    assertEquals(2, x.addi(1).getDouble(0));
    x.close();
  }

  private static void recordAndDrop(NDArray x) {
    new Tape().watch(x);
    Ops.exp(Ops.exp(x));
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.CustomOp;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.Embedding;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.NanCheck;
import org.tandemnd.Op;
import org.tandemnd.Ops;
import org.tandemnd.Profile;
import org.tandemnd.Scope;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;
import org.tandemnd.Tape;

/** What a framework needs: its own memory and ops, and seeing what ran. The device is the emulator. */
@SuppressWarnings("try")
final class EmbeddingTest {
  private static ByteBuffer doubles(int count) {
    return ByteBuffer.allocateDirect(8 * count).order(ByteOrder.nativeOrder());
  }

  @Test
  void aPairMovesOnlyTheViewsInUse() {
    ByteBuffer host = doubles(1000);
    AtomicInteger releases = new AtomicInteger();
    long before = Tandem.counter("uploaded_bytes") + Tandem.counter("downloaded_bytes");
    try (Scope scope = new Scope(); Device.Choice choice = Device.cuda(0).use()) {
      NDArray arena =
          Embedding.wrapPair(host, Device.cuda(0), 0, false, releases::incrementAndGet, DataType.FLOAT64, 250, 4);
      NDArray x = arena.get(Index.point(2));
      try (Embedding.Use use = Embedding.preparePrimaryUse(List.of(x), List.of())) {
        host.putDouble(64, 3);
        assertEquals(use.address(arena) + 64, use.address(x));
        assertFails(TandemException.DeviceError.class, "on the host", use::stream);
      }
      x.muli(x).addi(1);
      try (Embedding.Use use = Embedding.prepareSpecialUse(List.of(), List.of(x))) {
        assertTrue(use.address(x) != 0 && use.shapeInfoAddress(x) != 0 && use.stream() != 0);
      }
      assertEquals(3, host.getDouble(64));
      try (Embedding.Use use = Embedding.preparePrimaryUse(List.of(), List.of(x))) {
        assertEquals(10, host.getDouble(64));
      }
      assertEquals(0, releases.get());
    }
    assertEquals(1, releases.get());
    assertEquals(before + 64, Tandem.counter("uploaded_bytes") + Tandem.counter("downloaded_bytes"));
  }

  @Test
  void immutableMemoryIsUploadedOnce() {
    NDArray x = Embedding.wrapImmutable(doubles(2).putDouble(8, 3), DataType.FLOAT64);
    long uploads = Tandem.counter("uploads");
    try (Device.Choice choice = Device.cuda(0).use()) {
      assertHolds(x.mul(x).add(x), 0, 12);
    }
    assertEquals(uploads + 1, Tandem.counter("uploads"));
    assertFails(TandemException.BadOutput.class, "read-only", () -> x.addi(1));
  }

  @Test
  void anAllocatorGivesMemoryAndGetsItBack() {
    for (Device device : List.of(Device.CPU, Device.cuda(0))) {
      boolean isHost = device.equals(Device.CPU);
      List<String> log = new CopyOnWriteArrayList<>();
      // The memory of a Tandem array stands in for the program's own.
      try (Device.Choice choice = device.use(); NDArray x = counting(10).syncTo(device); NDArray block = counting(10);
          Embedding.Use use = isHost ? Embedding.preparePrimaryUse(List.of(), List.of(block))
                                     : Embedding.prepareSpecialUse(List.of(), List.of(block))) {
        long address = use.address(block);
        Embedding.Allocator once = new Embedding.Allocator() {
          @Override
          public long allocate(long bytes, int on, long stream) {
            if (!log.isEmpty()) {
              throw new IllegalStateException("it has only one block");
            }
            log.add("allocate " + bytes + " on " + on);
            return address;
          }

          @Override
          public void release(long memory, long bytes, int on, long stream) {
            log.add(memory == address ? "release " + bytes + " on " + on : "another address");
          }
        };
        if (isHost) {
          Embedding.setHostAllocator(once);
        } else {
          Embedding.setDeviceAllocator(once);
        }
        try (NDArray y = x.mul(2)) {
          assertHolds(y, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20);
          assertFails(TandemException.OutOfMemory.class, "allocator has no 80 bytes", () -> x.mul(3));
        } finally {
          Embedding.setHostAllocator(null);
          Embedding.setDeviceAllocator(null);
        }
      }
      assertEquals(List.of("allocate 80 on " + device.index(), "release 80 on " + device.index()), log);
    }
  }

  @Test
  void aKernelInJavaHasArgumentsShapesAndAGradient() {
    List<String> seen = new CopyOnWriteArrayList<>();
    CustomOp
        .kernel("java_scale", 1, 1,
            call
            -> List.of(new CustomOp.Output(call.input(0).dataType(), call.input(0).shape())),
            call -> {
              seen.add(
                  Device.current() + " " + Arrays.toString(call.iArgs()) + call.bArgs() + call.dArgs() + call.sArgs());
              call.output(0).assign(call.input(0).mul(call.tArgs()[0]));
            })
        .gradient((call, dOuts) -> List.of(dOuts.get(0).mul(call.needsGradient(0) ? 10 * call.tArgs()[0] : 0)))
        .register();
    long handles = Tandem.counter("live_handles");
    try (Scope scope = new Scope()) {
      Op scale =
          Op.named("java_scale").inputs(counting(2)).tArgs(3).iArgs(7).bArgs(true).dArgs(DataType.INT8).sArgs("é");
      assertEquals("[float64 [2]]", scale.outputShapes().toString());
      assertHolds(scale.device(Device.cuda(1)).execute()[0], 3, 6);
      assertEquals(List.of("cuda:1 [7][true][INT8][é]"), seen);
      assertHolds(
          Tape.grad(x -> Op.named("java_scale").inputs(x).tArgs(3).execute()[0].sum()).apply(counting(2)), 30, 30);
    }
    assertTrue(Tandem.counter("live_handles") <= handles);
  }

  @Test
  void aCompositeInJavaIsDifferentiatedThroughAndItsExceptionIsTheCause() {
    RuntimeException mistake = new IllegalArgumentException("no vectors, please");
    CustomOp
        .composite("java_powers", 1, 2,
            call -> {
              if (call.input(0).rank() == 1) {
                throw mistake;
              }
              return call.input(0).rank() == 0 ? List.of(call.input(0), Ops.square(call.input(0))) : List.of();
            })
        .register();
    assertHolds(Tape.grad(x -> Op.named("java_powers").inputs(x).execute()[1]).apply(NDArray.scalar(3.0)), 6);
    TandemException failure =
        assertThrows(TandemException.KernelFailure.class, () -> Op.named("java_powers").inputs(counting(2)).execute());
    assertSame(mistake, failure.getCause());
    assertTrue(failure.getMessage().matches("java_powers: .*no vectors, please"), failure.getMessage());
    assertFails(TandemException.BadArguments.class, "returned 0 results, and not 2",
        () -> Op.named("java_powers").inputs(counting(2, 2)).execute());
  }

  @Test
  void aProfileKeepsItsResultsAndACheckStopsAtANan(@TempDir Path folder) throws Exception {
    NDArray x = counting(10);
    Profile profile = new Profile();
    try (profile; Device.Choice choice = Device.cuda(0).use()) {
      Ops.exp(Ops.exp(x));
    }
    Ops.log(x);
    Profile.Row row = profile.rows().get(0);
    assertEquals(
        List.of(new Profile.Row("exp", 2, row.seconds(), row.deviceSeconds(), 320, 2, 1, 80, 0)), profile.rows());
    assertTrue(row.seconds() > 0 && row.deviceSeconds() > 0 && profile.peakBytes() >= 240
        && profile.toString().contains("320 B"));
    profile.saveTrace(folder.resolve("trace.json"));
    assertTrue(Files.readString(folder.resolve("trace.json")).contains("cuda:0"));

    try (NanCheck check = new NanCheck()) {
      assertFails(TandemException.NanResult.class, "asin: it made a NaN, at [1]", () -> Ops.asin(x));
    }
    assertTrue(Double.isNaN(Ops.asin(x).getDouble(1)));
  }
}

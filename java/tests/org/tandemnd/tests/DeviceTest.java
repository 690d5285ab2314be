package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.tandemnd.Device;
import org.tandemnd.NDArray;
import org.tandemnd.Op;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;

/** Choosing between the CPU and the emulator's two devices. */
@SuppressWarnings("try")
final class DeviceTest {
  @Test
  void aChoiceHoldsForItsThreadUntilItIsClosed() {
    try (Device.Choice outer = Device.cuda(1).use()) {
      try (Device.Choice inner = Device.cuda(0).use()) {
        assertEquals("cuda:0", Device.current().toString());
      }
      assertEquals(Device.cuda(1), Device.current());
      assertEquals(Device.CPU, CompletableFuture.supplyAsync(Device::current).join());
    }
    assertEquals(Device.CPU, Device.current());
  }

  @Test
  void aChainOfOpsStaysOnTheDevice() {
    NDArray x = counting(2, 2);
    long uploads = Tandem.counter("uploads");
    long downloads = Tandem.counter("downloads");
    NDArray y;
    try (Device.Choice choice = Device.cuda(0).use()) {
      y = x.syncTo(Device.current()).mul(x).addi(1).transpose().reshape(4).dup();
      Device.current().synchronize();
    }
    assertEquals(List.of(uploads + 1, downloads), List.of(Tandem.counter("uploads"), Tandem.counter("downloads")));
    assertHolds(y, 2, 10, 5, 17);
    Op.named("exp").inputs(x).device(Device.cuda(1)).execute();
    assertEquals(List.of(uploads + 2, downloads + 1), List.of(Tandem.counter("uploads"), Tandem.counter("downloads")));
  }

  @Test
  void streamsAreOrderedByTheArraysThatTheyShare() {
    Device.Stream first = Device.cuda(0).newStream();
    Device.Stream second = Device.cuda(0).newStream();
    assertTrue(first.handle() != second.handle());
    NDArray x;
    try (Device.Choice choice = first.use()) {
      x = counting(3).add(1);
      assertEquals(Device.cuda(0), Device.current());
    }
    try (Device.Choice choice = second.use()) {
      x.muli(2);
    }
    second.synchronize();
    assertHolds(x, 4, 6, 8);
    assertFails(TandemException.DeviceError.class, "the CPU has no streams", Device.CPU::newStream);
  }

  @Test
  void memoryIsCountedAndCachedCopiesAreGivenBack() {
    Device device = Device.cuda(1);
    device.releaseCachedMemory();
    NDArray x = counting(1000).syncTo(device);
    long bytes = 1000L * x.dataType().width();
    Device.MemoryStats held = device.memoryStats();
    assertTrue(held.allocated() >= bytes && held.reserved() >= held.allocated());
    device.releaseCachedMemory();
    assertTrue(device.memoryStats().allocated() <= held.allocated() - bytes);
    assertTrue(device.memoryStats().peak() >= held.allocated());
    device.resetPeakMemory();
    assertTrue(device.memoryStats().peak() < held.allocated());
    assertEquals(1000, x.getDouble(999));
  }

  @Test
  void devicesAreDescribedAndMissingOnesNamed() {
    assertEquals(2, Device.cudaCount());
    assertTrue(Device.cuda(1).name().contains("emulator"));
    assertTrue(Device.cuda(1).freeMemory() > 0 && Device.cuda(1).freeMemory() <= Device.cuda(1).totalMemory());
    assertFails(TandemException.DeviceError.class, "no CUDA device 2", () -> Device.cuda(2));
    assertFails(TandemException.DeviceError.class, "no CUDA device -1", () -> Device.cuda(-1));
  }
}

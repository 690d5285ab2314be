package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.Embedding;
import org.tandemnd.NDArray;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;

/** The other library is played by structs in ByteBuffers, and the device by the emulator. */
final class DlpackTest {
  // Offsets in a DLManagedTensorVersioned.
  private static final int FLAGS = 24;
  private static final int DATA = 32;
  private static final int DEVICE_TYPE = 40;
  private static final int DEVICE = 44;
  private static final int RANK = 48;
  private static final int DTYPE = 52;
  private static final int SHAPE = 56;
  private static final int END = 80;

  private final ByteBuffer struct = ByteBuffer.allocateDirect(128).order(ByteOrder.nativeOrder());

  private static long addressOf(ByteBuffer buffer) {
    try (NDArray bytes = NDArray.wrap(buffer, DataType.UINT8);
        Embedding.Use use = Embedding.preparePrimaryUse(List.of(), List.of(bytes))) {
      return use.address(bytes);
    }
  }

  /** A read-only vector of int32 on the host, with no deleter. */
  private long foreignTensor(long data, long length) {
    long address = addressOf(struct);
    struct.putInt(0, 1).putLong(FLAGS, 1).putLong(DATA, data).putInt(DEVICE_TYPE, 1).putInt(RANK, 1);
    struct.put(DTYPE + 1, (byte) 32).putShort(DTYPE + 2, (short) 1).putLong(SHAPE, address + END).putLong(END, length);
    return address;
  }

  @Test
  void anImportLiesOnTheOtherLibrarysMemory() {
    ByteBuffer data = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder()).putInt(0, 4);
    long tensor = foreignTensor(addressOf(data), 2);
    try (NDArray imported = Embedding.fromDlpack(tensor)) {
      data.putInt(4, 5);
      assertHolds(imported, 4, 5);
      assertTrue(imported.isReadOnly());
    }
    Reference.reachabilityFence(data);
    struct.putInt(0, 2);
    assertFails(TandemException.BadInput.class, "its version is 2", () -> Embedding.fromDlpack(tensor));
    assertFails(TandemException.BadInput.class, "the tensor is null", () -> Embedding.fromDlpack(0));
  }

  @Test
  void anExportNamesItsDeviceAndKeepsTheMemoryUntilItIsDeleted() {
    for (Device device : List.of(Device.CPU, Device.cuda(1))) {
      long before = Tandem.counter("live_bytes");
      long tensor;
      try (NDArray array = counting(20, 30)) {
        tensor = Embedding.toDlpack(array, device);
      }
      try (NDArray fields = Embedding.fromDlpack(foreignTensor(tensor, END / 4))) {
        assertEquals(device.equals(Device.CPU) ? List.of(1, 0, 2) : List.of(2, 1, 2),
            List.of(fields.getInt(DEVICE_TYPE / 4), fields.getInt(DEVICE / 4), fields.getInt(RANK / 4)));
      }
      try (NDArray back = Embedding.fromDlpack(tensor)) {
        assertEquals(600, back.getDouble(19, 29));
      }
      assertTrue(Tandem.counter("live_bytes") <= before);
    }
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;

import org.junit.jupiter.api.Test;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Scope;
import org.tandemnd.TandemException;

/** Arrays past 2^31 elements. */
@SuppressWarnings("try")
final class LargeArrayTest {
  @Test
  void elementsPastAnIntAreAddressed() {
    long columns = (1L << 30) + 8;
    try (Scope scope = new Scope()) {
      NDArray a = NDArray.zeros(DataType.UINT8, 2, columns);
      assertEquals(2 * columns, a.length());
      a.putScalar(2 * columns - 1, 200).putScalar(1, columns - 2, 7);
      NDArray end = a.reshape(-1).get(Index.from((1L << 31) + 13));
      assertHolds(end.addi(1), 1, 8, 201);
      assertEquals(201, a.getLong(1, columns - 1));
      assertEquals(8, end.asByteBuffer().get(1));
      if (Device.current().equals(Device.CPU)) {
        assertEquals(2 * columns + 210, a.addi(1).sum().getLong());
      }
      assertFails(TandemException.BadShape.class, "2147483664 elements are too many", a::toByteArray);
      assertFails(TandemException.BadShape.class, "2147483664 bytes are too many", a::asByteBuffer);
    }
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.tandemnd.Compiled;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.TandemException;
import org.tandemnd.Transforms;

class CompiledTest {
  private static NDArray[] all(NDArray... arrays) {
    return arrays;
  }

  private static NDArray vector(double... values) {
    return NDArray.of(values);
  }

  @Test
  void replaysWithNewNumbersAndDraws() {
    Generator own = new Generator(5);
    Generator plain = new Generator(5);
    NDArray x = vector(1, 2, 3, 4, 5, 6, 7, 8);
    try (Compiled f = Compiled.of(a -> all(Ops.dropout(a[0].mul(a[1]), own.seed(), own.next(), 0.5)))) {
      for (int call = 1; call <= 4; call++) {
        assertArrayEquals(Ops.dropout(x.mul(0.1 * call), plain.seed(), plain.next(), 0.5).toDoubleArray(),
            f.call(x, NDArray.scalar(0.1 * call))[0].toDoubleArray());
      }
      assertTrue(f.explain().contains("1 traced, 3 replayed"), f.explain());
    }
  }

  @Test
  void passesOnWhatTheFunctionThrowsAndRefusesToReadValues() {
    RuntimeException mine = new IllegalStateException("mine");
    try (Compiled fails = Compiled.of(a -> { throw mine; });
        Compiled reads = Compiled.of(a -> all(a[0].mul(a[0].sum().getDouble())))) {
      assertSame(mine, assertThrows(IllegalStateException.class, () -> fails.call(vector(1))));
      String message = assertThrows(TandemException.class, () -> reads.call(vector(1, 2))).getMessage();
      assertTrue(message.contains("reduce_sum"), message);
    }
  }

  @Test
  void loopsBatchesAndDifferentiates() {
    UnaryOperator<NDArray[]> square = a -> all(a[0].mul(a[0]));
    NDArray x = vector(1, 2, 3, 4);
    assertArrayEquals(
        new double[] {7, 8, 9, 10}, Transforms.foriLoop(1, 4, (i, a) -> all(a[0].add(i)), x)[0].toDoubleArray());
    assertArrayEquals(x.toDoubleArray(), Transforms.foriLoop(4, 4, (i, a) -> all(a[0].add(i)), x)[0].toDoubleArray());
    assertArrayEquals(new double[] {3, 7}, Transforms.vmap(a -> all(a[0].sum()), x.reshape(2, 2))[0].toDoubleArray());
    assertArrayEquals(new double[] {2, 8, 18, 32}, Transforms.jvp(square, all(x), all(x))[1].toDoubleArray());
    assertEquals(6, Transforms.jacobian(square, x)[0].getDouble(2, 2));
  }
}

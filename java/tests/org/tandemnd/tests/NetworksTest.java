package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.NDArray;
import org.tandemnd.Op;
import org.tandemnd.Ops;
import org.tandemnd.Optimizer;
import org.tandemnd.TandemException;

/** The ops of networks, and the optimizer. */
final class NetworksTest {
  @Test
  void optionsHaveAValueForEachAxisOrOneForAll() {
    NDArray x = counting(1, 2, 4);
    NDArray weight = counting(1, 1, 1, 2);
    assertHolds(Ops.conv2d(x, weight, 1, 2), 5, 11, 17, 23);
    assertHolds(Op.named("conv2d").inputs(x, weight).arg("stride", 2).arg("padding", 0, 0, 1, 0).execute()[0], 2, 8);
    assertHolds(Ops.maxPool2d(x, 2), 6, 8);
    assertFails(TandemException.class, "stride takes at most 2 values", () -> Ops.conv2d(x, weight, 1, 1, 1));
  }

  @Test
  void everyMethodResumesWithTheSameBits(@TempDir Path folder) {
    for (Optimizer.Method method : Optimizer.Method.values()) {
      try (Optimizer whole = new Optimizer(method, Map.of("w", counting(3))).set("learningRate", 0.25);
          Optimizer resumed = new Optimizer(method, Map.of("w", counting(3))).set("learningRate", 0.25)) {
        whole.step(counting(3));
        whole.save(folder.resolve("checkpoint"));
        resumed.load(folder.resolve("checkpoint"));
        whole.step(counting(3));
        resumed.step(counting(3));
        assertEquals(2, resumed.steps());
        assertHolds(resumed.parameters()[0], whole.parameters()[0].toDoubleArray());
      }
    }
  }

  @Test
  void anOptimizerRefusesBeforeItChangesAnything() {
    NDArray w = counting(2);
    try (Optimizer sgd = new Optimizer(Optimizer.Method.SGD, Map.of("w", w)).set("learningRate", 0.5)) {
      assertFails(TandemException.class, "the gradient of 'w'", () -> sgd.step(counting(3)));
      assertFails(TandemException.class, "no argument named 'beta1'", () -> sgd.set("beta1", 0.5));
      assertFails(TandemException.class, "no array 'optimizer.w.velocity'", () -> sgd.restore(Map.of("w", w.mul(2))));
      sgd.step(counting(2));
    }
    assertHolds(w, 0.5, 1);
  }
}

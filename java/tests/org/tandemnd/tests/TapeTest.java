package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;
import org.tandemnd.Tape;

@SuppressWarnings("try")
final class TapeTest {
  @Test
  void aTapeOutlivesTheArraysThatItSaved() {
    NDArray x = counting(2, 2);
    try (Tape tape = new Tape()) {
      tape.watch(x);
      NDArray y;
      try (Scope scope = new Scope()) {
        y = scope.keep(x.mmul(x.getRow(1)).mul(counting(2)));
      }
      assertHolds(tape.weightedGradients(y, NDArray.scalar(10), x)[0], 30, 40, 130, 180);
      assertFails(TandemException.BadInput.class, "has ended", () -> tape.gradient(y.sum(), x));
    }
  }

  @Test
  void gradientsNest() {
    assertEquals(0.39493406684822644, Tape.grad(Tape.grad(Ops::lgamma)).apply(NDArray.scalar(3.0)).getDouble(), 1e-15);
    NDArray x = counting(2);
    try (Tape.ValueAndGrad both = Tape.valueAndGrad(a -> a[0].mul(Ops.square(a[1])).sum(), x, x)) {
      assertHolds(both.value(), 9);
      assertHolds(both.gradients()[0], 1, 4);
      assertHolds(both.gradients()[1], 2, 8);
    }
  }

  @Test
  void aPauseMakesConstants() {
    NDArray gradient = Tape.grad(x -> {
                             NDArray factor;
                             try (Tape.Pause pause = Tape.pause()) {
                               factor = x.mul(2);
                             }
                             return x.mul(factor).mul(Ops.stopGradient(x)).sum();
                           })
                           .apply(counting(2));
    assertHolds(gradient, 2, 8);
  }

  @Test
  void misuseIsATypedException() {
    NDArray x = counting(2);
    Tape tape = new Tape();
    tape.watch(x);
    assertFails(TandemException.BadOutput.class, "add: it would write", () -> x.addi(1));
    assertFails(TandemException.BadDataType.class, "only floats", () -> tape.watch(x.castTo(DataType.INT8)));
    assertFails(TandemException.BadInput.class, "null", () -> tape.gradient(null, x));
    CompletableFuture
        .runAsync(() -> assertThrows(TandemException.class, () -> tape.watch(x)), run -> new Thread(run).start())
        .join();
    assertFails(TandemException.BadInput.class, "exp: its output 0 was changed",
        () -> tape.gradient(Ops.exp(x).muli(2).sum(), x));
    tape.close();
    tape.close();
    assertThrows(TandemException.class, () -> tape.watch(x));
    assertHolds(x.addi(1), 2, 3);
  }

  @Test
  void threadsHaveTapesOfTheirOwnAndNothingLeaks() {
    NDArray x = counting(2);
    long before = Tandem.counter("live_buffers");
    IntStream.range(0, 200).parallel().forEach(i -> {
      try (Scope scope = new Scope(); Tape tape = new Tape()) {
        tape.watch(x);
        assertHolds(tape.gradient(Ops.square(x).mul(i).sum(), x), 2 * i, 4 * i);
        assertThrows(ArithmeticException.class, () -> Tape.valueAndGrad(a -> a[0].mul(i / (a.length - 1)), x));
      }
    });
    assertTrue(Tandem.counter("live_buffers") <= before);
  }

  @Test
  void termsFromOtherThreadsAreRefusedAndReadersAreNot() {
    NDArray x = counting(2);
    assertFails(TandemException.BadInput.class, "another thread",
        () -> Tape.grad(w -> w.sum().add(CompletableFuture.supplyAsync(() -> w.sum()).join())).apply(x));
    assertHolds(
        Tape.grad(w -> w.sum().mul(CompletableFuture.supplyAsync(() -> w.add(1).sum().getDouble()).join())).apply(x), 5,
        5);
    assertFails(TandemException.BadInput.class, "a tape follows",
        () -> Tape.grad(w -> w.mul(w.asByteBuffer().getDouble(0)).sum()).apply(x));
  }

  @Test
  void aVirtualThreadIsRefused() throws Exception {
    assumeTrue(Runtime.version().feature() >= 21, "virtual threads need Java 21");
    Executor virtual = (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    CompletableFuture.runAsync(() -> assertFails(TandemException.BadInput.class, "virtual", Tape::new), virtual).join();
  }
}

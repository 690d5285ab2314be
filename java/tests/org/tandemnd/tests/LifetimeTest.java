package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.awaitCollection;
import static org.tandemnd.tests.Checks.counting;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.tandemnd.Device;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Op;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;

/** Closing, scopes and the Cleaner. Each test ends with nothing leaked. */
@SuppressWarnings("try")
final class LifetimeTest {
  @AfterEach
  void nothingIsLeft() {
    assertEquals(List.of(0L, 0L), List.of(Tandem.counter("live_handles"), Tandem.counter("live_bytes")));
  }

  @Test
  void aViewOutlivesAParentThatIsClosedTwice() {
    NDArray parent = counting(2, 2).muli(2);
    try (NDArray view = parent.getRow(1)) {
      parent.close();
      parent.close();
      assertHolds(view.addi(1), 7, 9);
      assertFails(TandemException.Closed.class, "closed", () -> parent.getDouble(0));
    }
  }

  @Test
  void everyUseOfAClosedArrayThrows() {
    NDArray x = counting(2, 2);
    assertEquals(2, x.rank());
    x.close();
    // This one takes the closed array's place in the library's table.
    try (NDArray other = counting(2, 2)) {
      List<Executable> uses = List.of(x::shape, x::dup, x::toDoubleArray, x::asByteBuffer, x::detach, x::isReadOnly,
          x::view,
          ()
              -> x.getRow(0),
          ()
              -> x.putScalar(0, 1),
          ()
              -> x.add(1),
          ()
              -> other.add(x),
          ()
              -> Ops.expInto(x, other),
          () -> x.syncTo(Device.CPU), () -> x.saveNpy(Path.of("unused.npy")), Op.named("exp").inputs(x)::outputShapes);
      uses.forEach(use -> assertFails(TandemException.Closed.class, "closed", use));
      assertEquals("NDArray (closed)", x.toString());
      assertHolds(other, 1, 2, 3, 4);
    }
  }

  private static NDArray replaced(NDArray array) {
    try (array) {
      return array.dup();
    }
  }

  @Test
  void aScopeClosesWhatWasMadeInsideItUnlessDetachedOrKept() {
    NDArray before = counting(2);
    NDArray detached;
    NDArray kept;
    try (Scope outer = new Scope()) {
      NDArray temporary;
      try (Scope inner = new Scope()) {
        temporary = before.addi(1).mul(2);
        detached = temporary.get(Index.from(1)).detach();
        kept = inner.keep(temporary.add(1));
        assertSame(before, inner.keep(before));
        before = outer.keep(replaced(before));
      }
      assertTrue(temporary.isClosed());
      assertHolds(kept, 5, 7);
    }
    assertTrue(kept.isClosed());
    assertHolds(detached, 6);
    assertHolds(before, 2, 3);
    detached.close();
    before.close();
  }

  @Test
  void aScopeCleansUpAfterAnExceptionAndAfterScopesLeftOpen() {
    assertThrows(TandemException.BadShape.class, () -> {
      try (Scope scope = new Scope()) {
        new Scope();
        for (int i = 0; i < 1000; i++) {
          counting(3).add(1).close();
        }
        counting(3).add(counting(2));
      }
    });
    try (NDArray after = counting(1)) {
      new Scope().close();
      assertFalse(after.isClosed());
    }
  }

  @Test
  void aScopeBelongsToItsThread() {
    NDArray elsewhere;
    try (Scope scope = new Scope()) {
      elsewhere = CompletableFuture
                      .supplyAsync(() -> {
                        assertFails(TandemException.BadInput.class, "thread", scope::close);
                        return counting(2);
                      })
                      .join();
    }
    assertHolds(elsewhere, 1, 2);
    elsewhere.close();
  }

  @Test
  void droppedArraysAreFreedByTheCleaner() throws InterruptedException {
    assertHolds(counting(2, 2).add(1).getRow(0), 2, 3);
    awaitCollection(() -> Tandem.counter("live_handles") == 0);
  }
}

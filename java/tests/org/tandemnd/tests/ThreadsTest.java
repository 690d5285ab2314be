package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.awaitCollection;
import static org.tandemnd.tests.Checks.counting;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.NDArray;
import org.tandemnd.Scope;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;

/** Many threads at once. */
@SuppressWarnings("try")
final class ThreadsTest {
  private static void onThreads(int count, IntConsumer work) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(count);
    CountDownLatch ready = new CountDownLatch(count);
    List<Future<Void>> results = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      results.add(pool.submit(() -> {
        ready.countDown();
        ready.await();
        work.accept(number);
        return null;
      }));
    }
    pool.shutdown();
    for (Future<Void> result : results) {
      result.get();
    }
  }

  @AfterEach
  void nothingIsLeft() throws InterruptedException {
    awaitCollection(() -> Tandem.counter("live_handles") == 0 && Tandem.counter("live_bytes") == 0);
  }

  @Test
  void sixtyFourThreadsShareAnInputAndKeepTheirOwnErrors() throws Exception {
    NDArray shared = counting(200, 200);
    NDArray rows = NDArray.zeros(DataType.FLOAT64, 64, 2);
    onThreads(64, number -> {
      for (int round = 0; round < 40; round++) {
        try (Scope scope = new Scope()) {
          NDArray part = round % 20 == 0 ? shared : shared.getRow(0);
          double n = part.length();
          assertEquals(n * (n + 1) / 2 + n * number, part.add(number).sum().getDouble());
          assertFails(TandemException.BadParams.class, "axis " + (number + 2) + " ", () -> part.sum(number + 2));
        }
        assertHolds(counting(2).mul(number), number, 2 * number);
      }
      rows.putScalar(number, 1, number);
    });
    assertEquals(63 * 64 / 2, rows.sum().getDouble());
  }

  @Test
  void copyingOneRowOutDoesNotUndoOthersWrites() throws Exception {
    NDArray rows = NDArray.zeros(DataType.FLOAT64, 4, 2000);
    onThreads(4, number -> {
      NDArray row = rows.getRow(number);
      for (int count = 1; count <= 300; count++) {
        assertEquals(count, row.addi(1).toDoubleArray()[7]);
      }
    });
  }

  @Test
  void anArrayMayBeClosedWhileOthersComputeWithIt() throws Exception {
    for (int round = 0; round < 60; round++) {
      // The larger one is unmapped when it is freed, so a late reader would fault.
      int length = round == 0 && Device.current().equals(Device.CPU) ? 40 << 20 : 2000;
      NDArray x = NDArray.ones(DataType.FLOAT64, length);
      CountDownLatch computing = new CountDownLatch(3);
      onThreads(5, number -> {
        if (number < 2) {
          while (computing.getCount() > 0) {
            Thread.yield();
          }
          x.close();
          return;
        }
        assertThrows(TandemException.Closed.class, () -> {
          while (true) {
            try (NDArray sum = x.sum(); NDArray view = x.view()) {
              computing.countDown();
              assertEquals(length, sum.getDouble());
              assertEquals(1, view.getDouble(-1));
            }
          }
        });
      });
    }
  }

  @Test
  void manyCallersDoNotEachKeepATeamOfWorkers() throws Exception {
    int usual = Tandem.threads();
    Tandem.setThreads(32);
    NDArray x = NDArray.ones(DataType.FLOAT32, 1 << 23);
    CountDownLatch done = new CountDownLatch(64);
    long[] most = {0};
    onThreads(64, number -> {
      try (Device.Choice onHost = Device.CPU.use()) {
        synchronized (most) {
          assertEquals(1 << 23, x.sum().getDouble());
          most[0] = Math.max(most[0], Checks.processStatus("Threads"));
        }
        done.countDown();
        done.await();
      } catch (IOException | InterruptedException e) {
        throw new AssertionError(e);
      }
    });
    Tandem.setThreads(usual);
    assertTrue(most[0] < 700, most[0] + " threads");
  }
}

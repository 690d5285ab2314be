import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Scanner;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.LongAdder;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;

/** The Java half of the benchmark. It answers each line from java_calls.py with a line of figures. */
final class JavaCalls {
  private static final NDArray X = NDArray.ones(DataType.FLOAT32, 8);
  private static final NDArray Y = X.dup();
  private static final NDArray OUT = X.dup();

  private JavaCalls() {}

  /** Nanoseconds for one call into a given output. */
  private static String smallCalls(int count) {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      Ops.addInto(OUT, X, Y);
    }
    return String.valueOf((double) (System.nanoTime() - start) / count);
  }

  /** A thread sleeps when it waits for any lock, the JVM's or a native one, and also for a garbage collection. */
  private static long sleepsOfThisThread() {
    try {
      String status = Files.readString(Path.of("/proc/thread-self/status"));
      return Long.parseLong(status.split("\nvoluntary_ctxt_switches:\\s*")[1].split("\n")[0]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Calls per second, the median and 99th percentile of their nanoseconds, and sleeps per million calls. */
  private static String allocatingCalls(int threadCount, int count) throws InterruptedException {
    int[] nanoseconds = new int[count / threadCount * threadCount];
    LongAdder sleeps = new LongAdder();
    Phaser start = new Phaser(threadCount + 1);
    Thread[] threads = new Thread[threadCount];
    for (int t = 0; t < threadCount; t++) {
      int first = t * (count / threadCount);
      threads[t] = new Thread(() -> {
        try (NDArray own = X.dup()) {
          start.arriveAndAwaitAdvance();
          sleeps.add(-sleepsOfThisThread());
          long before = System.nanoTime();
          for (int i = first; i < first + count / threadCount; i++) {
            own.add(own).close();
            long after = System.nanoTime();
            nanoseconds[i] = (int) (after - before);
            before = after;
          }
          sleeps.add(sleepsOfThisThread());
        }
      });
      threads[t].start();
    }
    long began = System.nanoTime();
    start.arriveAndAwaitAdvance();
    for (Thread thread : threads) {
      thread.join();
    }
    double rate = nanoseconds.length * 1e9 / (System.nanoTime() - began);
    Arrays.sort(nanoseconds);
    return rate + " " + nanoseconds[nanoseconds.length / 2] + " " + nanoseconds[nanoseconds.length / 100 * 99] + " "
        + sleeps.sum() * 1e6 / nanoseconds.length;
  }

  public static void main(String[] arguments) throws InterruptedException {
    for (Scanner in = new Scanner(System.in); in.hasNext();) {
      System.out.println(
          in.next().equals("small") ? smallCalls(in.nextInt()) : allocatingCalls(in.nextInt(), in.nextInt()));
    }
  }
}

package org.tandemnd;

import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * Measures the ops that its thread runs until it is closed. Its results can still be read after that. It needs a
 * platform thread.
 *
 * <pre>{@code
 * try (Profile profile = new Profile()) {
 *   step();
 *   System.out.println(profile);
 * }
 * }</pre>
 */
public final class Profile implements AutoCloseable {
  private final long handle;

  /**
   * The totals of the program's own calls of one op, with all that they did inside.
   *
   * @param op its name; "exp (gradient)" for a backward pass, and "(outside ops)" for what happens between calls
   * @param seconds on the host, which for a call on a device is the time to queue it
   * @param bytes the sizes of the inputs and the outputs
   * @param transfers uploads and downloads
   */
  public record Row(String op, long calls, double seconds, double deviceSeconds, long bytes, long launches,
      long transfers, long transferredBytes, long waits) {}

  /** Begins to measure the calling thread. */
  public Profile() {
    Require.platformThread("a profile");
    handle = Native.openProfile();
    Garbage.watchHandle(this, handle, Native::closeProfile);
  }

  /** A row for each op, with the slowest first. */
  public List<Row> rows() {
    Object[] results = with(Native::profileRows);
    long[] numbers = (long[]) results[1];
    List<Row> rows = new ArrayList<>();
    int at = 1;
    for (byte[] name : (byte[][]) results[0]) {
      rows.add(new Row(Native.decode(name), numbers[at++], Double.longBitsToDouble(numbers[at++]),
          Double.longBitsToDouble(numbers[at++]), numbers[at++], numbers[at++], numbers[at++], numbers[at++],
          numbers[at++]));
    }
    return rows;
  }

  /** The most memory that the process's arrays have had. */
  public long peakBytes() {
    return ((long[]) with(Native::profileRows)[1])[0];
  }

  /** Writes the calls in Chrome's trace format, which Perfetto opens. */
  public void saveTrace(Path path) {
    Native.saveTrace(handle, Native.encode(path));
    Reference.reachabilityFence(this);
  }

  /** The rows and the peak as a table. */
  @Override
  public String toString() {
    return Native.decode(with(Native::profileText));
  }

  /** Ends the measuring. Closing it again does nothing. */
  @Override
  public void close() {
    Native.stopProfile(handle);
    Reference.reachabilityFence(this);
  }

  private <T> T with(LongFunction<T> call) {
    try {
      return call.apply(handle);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}

package org.tandemnd;

import java.nio.file.Path;

/** Settings and queries for the whole process. */
public final class Tandem {
  private Tandem() {}

  /** Sets how many threads a CPU op may use, from 1 to 1024. Results do not depend on it. */
  public static void setThreads(int threads) {
    Native.setThreads(threads);
  }

  /** Until it is set, OMP_NUM_THREADS or the processors that the process may run on. */
  public static int threads() {
    return Native.threads();
  }

  /**
   * Sets by how many bytes native memory may grow before Tandem asks the JVM to collect the arrays that were dropped
   * without being closed. It does not limit the arrays in use.
   */
  public static void setGarbageLimit(long bytes) {
    if (bytes < 1) {
      throw new TandemException.BadParams("the garbage limit must be positive, not " + bytes);
    }
    Garbage.setLimit(bytes);
  }

  /**
   * Until it is set, the system property {@code tandem.garbageLimit}; or a quarter of the heap, and at least 64 MiB.
   */
  public static long garbageLimit() {
    return Garbage.limit();
  }

  /**
   * One of "uploads", "downloads", "uploaded_bytes", "downloaded_bytes", "waits", "launches", "host_fallbacks",
   * "live_buffers", "live_bytes" and "live_handles".
   */
  public static long counter(String name) {
    return Native.counter(Native.encode(name, "name"));
  }

  /**
   * Sets how arrays are printed, as NumPy's set_printoptions does.
   *
   * @param precision the most digits after the point, at first 8
   * @param threshold an array of more elements is summarised, at first 1000
   * @param edgeItems how many positions a summary shows at each end of an axis, at first 3
   * @param lineWidth at first 75
   * @param suppress whether small numbers do not bring on scientific notation, at first false
   */
  public static void setPrintOptions(int precision, long threshold, int edgeItems, int lineWidth, boolean suppress) {
    Native.setPrintOptions(precision, threshold, edgeItems, lineWidth, suppress);
  }

  /** The declarations of all ops, as JSON. */
  public static String opList() {
    return Native.decode(Native.opList());
  }

  /**
   * Registers the ops of a native plug-in, for {@link Op#named}: all of them, or none. Loading it again does nothing.
   */
  public static void loadPlugin(Path path) {
    Native.loadPlugin(Native.encode(path));
  }
}

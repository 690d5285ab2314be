package org.tandemnd;

import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Java code that the library calls. It runs in a {@link Scope}, and what it throws becomes a status. */
final class Callback {
  private static final int MAX_RESULTS = 1024;

  private final UnaryOperator<long[]> onWords;

  /** The function takes lent handles, and returns words: new handles, or numbers. */
  Callback(UnaryOperator<long[]> onWords) {
    this.onWords = onWords;
  }

  /** A function that may be traced. */
  static Callback of(UnaryOperator<NDArray[]> function) {
    Require.nonNull(function, "function");
    return new Callback(lent -> {
      ThreadState thread = ThreadState.get();
      thread.functionDepth++;
      try {
        NDArray[] results = Require.nonNull(function.apply(borrowed(lent)), "the function's result");
        if (results.length > MAX_RESULTS) {
          throw new TandemException.BadArguments("a function may return up to " + MAX_RESULTS + " arrays");
        }
        Arrays.stream(results).forEach(result -> Require.nonNull(result, "a result of the function"));
        return newHandles(results);
      } finally {
        thread.functionDepth--;
      }
    });
  }

  /** Whether this thread may be in a function that is being traced. */
  static boolean mayBeTracing() {
    return ThreadState.get().functionDepth > 0;
  }

  /** Says that the function which is being traced, if there is one, has done what no replay would. */
  static void forbidReplay(String reason) {
    if (mayBeTracing()) {
      Native.forbidReplay(Native.encode(reason, "reason"));
    }
  }

  static NDArray[] borrowed(long[] lent) {
    return Arrays.stream(lent).mapToObj(handle -> NDArray.adopt(Native.retain(handle))).toArray(NDArray[] ::new);
  }

  /** Null becomes 0. */
  static long[] newHandles(NDArray[] arrays) {
    // A closed array is refused before any handle has been made.
    Arrays.stream(arrays).filter(array -> array != null).forEach(NDArray::shapeInfo);
    return Arrays.stream(arrays).mapToLong(array -> array == null ? 0 : array.with(Native::retain)).toArray();
  }

  /** Makes a native call that takes handles and returns new ones. It throws what a callback of it threw. */
  static NDArray[] callWith(NDArray[] arrays, UnaryOperator<long[]> call) {
    NDArray[] held = Require.nonNull(arrays, "arrays").clone();
    long[] handles = new long[held.length];
    Arrays.setAll(handles, i -> Require.nonNull(held[i], "array").handle);
    try {
      long[] made = call.apply(handles);
      NDArray[] results = new NDArray[made.length];
      Arrays.setAll(results, i -> NDArray.adopt(made[i]));
      return results;
    } catch (TandemException failure) {
      if (failure.getCause() instanceof RuntimeException thrown) {
        throw thrown;
      }
      throw failure;
    } finally {
      Reference.reachabilityFence(held);
    }
  }

  /** Returns a status, and then the words. */
  @SuppressWarnings("try")
  static long[] guarded(Supplier<long[]> words) {
    ThreadState thread = ThreadState.get();
    Device chosen = thread.device;
    // The library has made the call's own device the current one.
    thread.device = null;
    try (Scope scope = new Scope()) {
      long[] given = words.get();
      long[] all = new long[1 + given.length];
      System.arraycopy(given, 0, all, 1, given.length);
      return all;
    } catch (Throwable failure) {
      int status =
          failure instanceof TandemException known ? known.status() : new TandemException.KernelFailure("").status();
      Native.setFailure(status, failure.toString().getBytes(StandardCharsets.UTF_8));
      thread.callbackFailure = failure;
      return new long[] {status};
    } finally {
      thread.device = chosen;
    }
  }

  /** Called by the JNI library. */
  private long[] run(long[] lent) {
    return guarded(() -> onWords.apply(lent));
  }
}

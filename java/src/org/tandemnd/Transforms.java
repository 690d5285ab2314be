package org.tandemnd;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Loops that stay loops when they are {@linkplain Compiled compiled}, batching, and derivatives of functions. They
 * compose with each other and with tapes. Each function runs in a {@link Scope}. That of a loop or a batch is traced
 * once, so it cannot read values or write captured arrays.
 */
public final class Transforms {
  // As the JNI library numbers them.
  private enum Kind { SCAN, VMAP, JVP, JACOBIAN }

  private Transforms() {}

  /**
   * Runs the body on each slice of the xs along their first axis. It takes the carried arrays and then the slices, and
   * returns the next carried arrays and then any others. This returns the last carried arrays, and then each of the
   * others, stacked.
   */
  public static NDArray[] scan(UnaryOperator<NDArray[]> body, NDArray[] init, NDArray... xs) {
    return run(Kind.SCAN, body, joined(init, xs), init.length, -1);
  }

  /** What {@code carried = body(i, carried)} leaves, for i from lower to upper - 1. i is a 0-d array of int64. */
  public static NDArray[] foriLoop(
      long lower, long upper, BiFunction<NDArray, NDArray[], NDArray[]> body, NDArray... init) {
    Require.nonNull(body, "body");
    // Tracing runs the body, which must not see an i that the loop does not have.
    UnaryOperator<NDArray[]> step = given
        -> upper <= lower
        ? given
        : joined(new NDArray[] {given[0].add(1)}, body.apply(given[0], Arrays.copyOfRange(given, 1, given.length)));
    try (NDArray first = NDArray.scalar(lower)) {
      long length = upper > lower ? Math.subtractExact(upper, lower) : 0;
      NDArray[] results = run(Kind.SCAN, step, joined(new NDArray[] {first}, init), init.length + 1, length);
      results[0].close();
      return Arrays.copyOfRange(results, 1, results.length);
    }
  }

  /** The function's results for each slice of the arrays along their first axis, stacked, but computed together. */
  public static NDArray[] vmap(UnaryOperator<NDArray[]> function, NDArray... batches) {
    return run(Kind.VMAP, function, batches, 0, 0);
  }

  /** The function's results, and then their derivatives in the direction of the tangents. */
  public static NDArray[] jvp(UnaryOperator<NDArray[]> function, NDArray[] at, NDArray... tangents) {
    NDArray[] both = joined(at, tangents);
    if (at.length != tangents.length) {
      throw new TandemException.BadArguments("jvp: takes " + at.length + " tangents, but got " + tangents.length);
    }
    return run(Kind.JVP, function, both, 0, 0);
  }

  /**
   * The derivative of each result with respect to each array, the latter varying fastest. Each has the result's axes
   * and then the array's.
   */
  public static NDArray[] jacobian(UnaryOperator<NDArray[]> function, NDArray... at) {
    return run(Kind.JACOBIAN, function, at, 0, 0);
  }

  /** The Jacobian of the Jacobian. */
  public static NDArray[] hessian(UnaryOperator<NDArray[]> function, NDArray... at) {
    return jacobian(x -> jacobian(function, x), at);
  }

  private static NDArray[] joined(NDArray[] first, NDArray[] second) {
    return Stream.of(Require.nonNull(first, "arrays"), Require.nonNull(second, "arrays"))
        .flatMap(Arrays::stream)
        .toArray(NDArray[] ::new);
  }

  private static NDArray[] run(
      Kind kind, UnaryOperator<NDArray[]> function, NDArray[] arrays, int carried, long length) {
    Callback callback = Callback.of(function);
    return Callback.callWith(arrays,
        handles
        -> Native.transform(kind.ordinal(), callback, handles, carried, length, false, ThreadState.get().context()));
  }
}

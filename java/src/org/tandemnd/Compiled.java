package org.tandemnd;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.UnaryOperator;

/**
 * A function that gives the same bits as the one it is made from, and has the same effects on arrays, generators and
 * optimizers. The first call with each signature of shapes, dtypes, layouts and device runs the function and records
 * it, in a {@link Scope}. Later ones replay the record, fused. Any number of threads may call it at once.
 *
 * <p>A number that changes from call to call must be an argument, made with {@link NDArray#scalar}: a field that the
 * function reads is seen only when it is traced. Reading an array's values inside it throws.
 *
 * <pre>{@code
 * try (Compiled f = Compiled.of(x -> new NDArray[] {x[0].mul(x[1]).add(1)})) {
 *   return f.call(a, NDArray.scalar(0.5))[0];
 * }
 * }</pre>
 */
public final class Compiled implements AutoCloseable {
  private final Callback function;
  private final long handle;
  private final Cleaner.Cleanable cleanable;

  private Compiled(Callback function) {
    this.function = function;
    handle = Native.compile();
    cleanable = Garbage.watchHandle(this, handle, Native::closeCompiled);
  }

  /** Compiles a function. */
  public static Compiled of(UnaryOperator<NDArray[]> function) {
    return new Compiled(Callback.of(function));
  }

  /** Calls it. What the function throws is thrown here. */
  public NDArray[] call(NDArray... arguments) {
    try {
      return Callback.callWith(
          arguments, handles -> Native.callCompiled(handle, function, handles, ThreadState.get().context()));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Each trace's signature, fused groups and memory plan, and the reason for each retrace. */
  public String explain() {
    try {
      return Native.decode(Native.explain(handle));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Frees its traces. Closing it again does nothing. */
  @Override
  public void close() {
    cleanable.clean();
  }
}

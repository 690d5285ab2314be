package org.tandemnd;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Records the ops that its thread runs on watched arrays and on what comes of them, until it gives a gradient or is
 * closed. A tape that is open around another records that one's gradient, which gives second derivatives. It keeps what
 * it needs, so arrays may be closed meanwhile. One that is dropped is closed after a garbage collection.
 *
 * <p>A tape belongs to a platform thread, and a virtual one is refused. A gradient through what another thread has
 * computed from a watched array is an error.
 *
 * <pre>{@code
 * try (Tape tape = new Tape()) {
 *   tape.watch(w);
 *   return tape.gradient(Ops.square(x.mmul(w).sub(y)).sum(), w);
 * }
 * }</pre>
 */
public final class Tape implements AutoCloseable {
  private final long handle;
  private final Cleaner.Cleanable cleanable;

  /** Opens a tape on the calling thread. */
  public Tape() {
    Require.platformThread("a tape");
    handle = Native.openTape();
    cleanable = Garbage.watchHandle(this, handle, Native::closeTape);
  }

  /** Watches arrays of floats, and every view of their elements. They must not be written while the tape records. */
  public void watch(NDArray... arrays) {
    for (NDArray array : Require.nonNull(arrays, "arrays")) {
      Require.nonNull(array, "array").run(own -> Native.watch(handle, own));
    }
    Reference.reachabilityFence(this);
  }

  /** The gradient of a target that has one element, with respect to a watched array. It ends the recording. */
  public NDArray gradient(NDArray target, NDArray source) {
    return gradients(target, source)[0];
  }

  /** The same for several watched arrays. */
  public NDArray[] gradients(NDArray target, NDArray... sources) {
    return weightedGradients(target, null, sources);
  }

  /** The same for a target of any shape, whose elements the seed weights. With one element it may be null. */
  public NDArray[] weightedGradients(NDArray target, @Nullable NDArray seed, NDArray... sources) {
    NDArray[] arrays = Require.nonNull(sources, "sources").clone();
    long[] handles = new long[arrays.length];
    for (int i = 0; i < handles.length; i++) {
      handles[i] = Require.nonNull(arrays[i], "source").handle;
    }
    try {
      Native.gradient(handle, Require.nonNull(target, "target").handle, seed == null ? 0 : seed.handle, handles,
          ThreadState.get().context());
    } finally {
      Reference.reachabilityFence(target);
      Reference.reachabilityFence(seed);
      Reference.reachabilityFence(this);
    }
    for (int i = 0; i < handles.length; i++) {
      arrays[i] = NDArray.adopt(handles[i]);
    }
    return arrays;
  }

  /** Lets go of all that it saved. Closing it again does nothing. */
  @Override
  public void close() {
    cleanable.clean();
  }

  /** Until the result is closed, the tapes that are open on this thread record nothing. */
  public static Pause pause() {
    return new Pause();
  }

  /** Makes the gradient of a function whose value has one element. */
  public static UnaryOperator<NDArray> grad(UnaryOperator<NDArray> function) {
    Require.nonNull(function, "function");
    return x -> {
      ValueAndGrad both = valueAndGrad(arguments -> function.apply(arguments[0]), x);
      both.value().close();
      return both.gradients()[0];
    };
  }

  /**
   * The value of a function at some arrays, and its gradient with respect to each. The function gets copies of them,
   * and runs in a {@link Scope} that closes what it makes.
   */
  public static ValueAndGrad valueAndGrad(Function<NDArray[], NDArray> function, NDArray... at) {
    Require.nonNull(function, "function");
    try (Scope scope = new Scope(); Tape tape = new Tape()) {
      NDArray[] arguments = Require.nonNull(at, "at").clone();
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = Require.nonNull(arguments[i], "argument").dup();
      }
      tape.watch(arguments);
      NDArray value = function.apply(arguments.clone());
      NDArray[] gradients = tape.gradients(value, arguments);
      for (NDArray gradient : gradients) {
        scope.keep(gradient);
      }
      return new ValueAndGrad(scope.keep(value), gradients);
    }
  }

  /**
   * What {@link #valueAndGrad} gives.
   *
   * @param value the function's value
   * @param gradients one for each argument
   */
  public record ValueAndGrad(NDArray value, NDArray[] gradients) implements AutoCloseable {
    /** Closes all the arrays. */
    @Override
    public void close() {
      value.close();
      for (NDArray gradient : gradients) {
        gradient.close();
      }
    }
  }

  /** A pause of a thread's tapes. */
  public static final class Pause implements AutoCloseable {
    private final ThreadState thread = ThreadState.get();
    private boolean closed;

    private Pause() {
      Require.platformThread("a tape");
      Native.pauseTapes(true);
    }

    /** Lets them record again. Closing it again does nothing. */
    @Override
    public void close() {
      if (ThreadState.get() != thread) {
        throw new TandemException.BadInput("only the thread that paused its tapes can end the pause");
      }
      if (!closed) {
        Native.pauseTapes(false);
      }
      closed = true;
    }
  }
}

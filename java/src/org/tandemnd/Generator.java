package org.tandemnd;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * A seed, and a counter that advances with each call. The draws are the same on any thread count and device, and the
 * same as C++'s. Threads that share one never get the same draws, but in no fixed order: for repeatable results give
 * each a {@link #split} of its own. For the other distributions, and for parameters that are
 * arrays, pass {@link #seed} and {@link #next} to the random methods of {@link Ops}.
 */
public final class Generator {
  private final long seed;
  private final AtomicLong counter;

  /** Starts at counter 0. Inside {@link #inStream}, as in a block of a distributed array, the seed is that stream's. */
  public Generator(long seed) {
    this(ThreadState.get().stream == null ? seed : new Generator(seed, ~ThreadState.get().stream).split().seed, 0);
  }

  /** Carries on from a counter. */
  public Generator(long seed, long counter) {
    this.seed = seed;
    this.counter = new AtomicLong(counter);
    Callback.forbidReplay("it makes a Generator");
  }

  /**
   * Runs one part of a larger job, in which generators that are made from a seed alone draw from the part's own
   * stream.
   */
  public static <T> T inStream(long stream, Supplier<T> part) {
    ThreadState thread = ThreadState.get();
    Long outer = thread.stream;
    thread.stream = stream;
    try {
      return part.get();
    } finally {
      thread.stream = outer;
    }
  }

  /** The seed. */
  public long seed() {
    return seed;
  }

  /** The counter for one call. It then advances, as it does again in each replay of a {@link Compiled} function. */
  public long next() {
    if (Callback.mayBeTracing()) {
      return Native.counterAtEachCall(new Callback(none -> new long[] {seed, counter.getAndIncrement()}));
    }
    return counter.getAndIncrement();
  }

  /** An independent generator, whose seed is this one's next draw. */
  public Generator split() {
    try (NDArray draw = draw("random_integers", Long.MIN_VALUE, Long.MAX_VALUE, DataType.INT64, new long[0])) {
      return new Generator(draw.getLong(), 0);
    }
  }

  /** Draws from [low, high). */
  public NDArray uniform(double low, double high, DataType type, long... shape) {
    return draw("random_uniform", low, high, type, shape);
  }

  /** Normal draws. */
  public NDArray normal(double mean, double deviation, DataType type, long... shape) {
    return draw("random_normal", mean, deviation, type, shape);
  }

  /** Integers from low to high - 1. */
  public NDArray integers(long low, long high, DataType type, long... shape) {
    return draw("random_integers", low, high, type, shape);
  }

  /** The numbers from 0 to n - 1 in a random order. */
  public NDArray permutation(long n) {
    return Ops.randomPermutation(seed, next(), n);
  }

  private NDArray draw(String op, Number first, Number second, DataType type, long[] shape) {
    try (NDArray a = NDArray.scalar(first); NDArray b = NDArray.scalar(second)) {
      return Op.builtIn(op).inputs(a, b).iArgs(seed, next()).iArgs(shape).dArgs(type).execute()[0];
    }
  }
}

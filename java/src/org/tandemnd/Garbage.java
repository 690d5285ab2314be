package org.tandemnd;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Frees the arrays that are dropped without being closed. The JVM cannot see their native memory and has no reason to
 * collect them, so this class asks for a collection whenever that memory has grown by the limit.
 */
final class Garbage {
  /** The native bytes of a handle and of a buffer's bookkeeping. */
  private static final long HANDLE_BYTES = 512;
  private static final byte[] LIVE_BYTES = Native.encode("live_bytes", "name");
  private static final byte[] LIVE_HANDLES = Native.encode("live_handles", "name");

  /** A Cleaner has one lock and one thread, so threads are spread over several, each started on first use. */
  private static final AtomicReferenceArray<Cleaner> CLEANERS =
      new AtomicReferenceArray<>(Math.min(4 * Runtime.getRuntime().availableProcessors(), 64));
  private static final AtomicInteger THREADS = new AtomicInteger();
  private static final AtomicLong WRAPPED = new AtomicLong();

  private static final boolean IS_MANAGED = ModuleLayer.boot().findModule("jdk.management").isPresent();
  private static volatile long directLimit;

  private static volatile long limit = Math.max(Long.getLong("tandem.garbageLimit", defaultLimit()), 1);
  /** The bytes that were in use after the last collection. */
  private static final AtomicLong SURVIVORS = new AtomicLong();
  private static volatile int collections;

  private static final class CleanerThread extends Thread {
    CleanerThread(Runnable work) {
      super(null, work, "tandem-cleaner", 0, false);
      setContextClassLoader(null);
    }
  }

  private Garbage() {}

  private static long defaultLimit() {
    return Math.max(Runtime.getRuntime().maxMemory() / 4, 64L << 20);
  }

  static long limit() {
    return limit;
  }

  static void setLimit(long bytes) {
    limit = bytes;
    SURVIVORS.set(0);
  }

  static int nextStripe() {
    return Math.floorMod(THREADS.getAndIncrement(), CLEANERS.length());
  }

  /** Releases the handle when its owner becomes unreachable, unless the result has done so before. */
  static Cleaner.Cleanable watch(ThreadState thread, Object owner, long handle) {
    long bytes = Native.bufferBytes(handle);
    int collectionsBefore = collections;
    Cleaner.Cleanable cleanable = cleaner(thread.stripe).register(owner, () -> release(handle, collectionsBefore));
    thread.allowance -= bytes + HANDLE_BYTES;
    if (thread.allowance < 0) {
      thread.allowance = Math.min(limit / 256, 1 << 20);
      if (isOverLimit()) {
        collect(false);
      }
    }
    return cleanable;
  }

  /** The same for any other kind of handle. */
  static Cleaner.Cleanable watchHandle(Object owner, long handle, LongConsumer close) {
    return cleaner(ThreadState.get().stripe).register(owner, () -> close.accept(handle));
  }

  /**
   * A wrapped buffer outlives its array by one collection, and the JVM gives up on direct memory after a single one. So
   * whenever wrapped bytes reach a quarter of that memory's limit, the arrays are collected, unless they were closed.
   */
  static void noteWrapped(long bytes) {
    if (directLimit == 0) {
      directLimit = IS_MANAGED ? HotSpot.directMemoryLimit() : Runtime.getRuntime().maxMemory();
    }
    if (WRAPPED.addAndGet(bytes) > directLimit / 4) {
      WRAPPED.set(0);
      if (usedBytes() - SURVIVORS.get() > directLimit / 8) {
        collect(true);
      }
    }
  }

  /** Runs an allocation, and if memory is short runs it again after a collection. */
  static long allocate(LongSupplier allocation) {
    try {
      return allocation.getAsLong();
    } catch (TandemException.OutOfMemory e) {
      collect(true);
      return allocation.getAsLong();
    }
  }

  /**
   * Nothing tells when the cleaners have finished, so a collection may count garbage among its survivors, which would
   * put off the next. A cleaner that is late corrects the count.
   */
  private static void release(long handle, int collectionsBefore) {
    Native.release(handle);
    if (collectionsBefore != collections && Thread.currentThread() instanceof CleanerThread) {
      SURVIVORS.accumulateAndGet(usedBytes(), Math::min);
    }
  }

  private static Cleaner cleaner(int stripe) {
    if (CLEANERS.get(stripe) == null) {
      CLEANERS.compareAndSet(stripe, null, Cleaner.create(CleanerThread::new));
    }
    return CLEANERS.get(stripe);
  }

  private static long usedBytes() {
    return Native.counter(LIVE_BYTES) + HANDLE_BYTES * Native.counter(LIVE_HANDLES);
  }

  private static boolean isOverLimit() {
    long used = usedBytes();
    // What was closed since then has not survived. Most of the way is enough: a program whose arrays come and go would
    // otherwise be collected on every rise.
    if (used < SURVIVORS.get() / 2) {
      SURVIVORS.accumulateAndGet(2 * used + limit, Math::min);
    }
    return used - SURVIVORS.get() > limit;
  }

  /** Other threads that reach the limit wait here, and so cannot outrun the cleaners. */
  static synchronized void collect(boolean always) {
    if (!always && !isOverLimit()) {
      return;
    }
    CountDownLatch started = new CountDownLatch(CLEANERS.length());
    for (int stripe = 0; stripe < CLEANERS.length(); stripe++) {
      if (CLEANERS.get(stripe) == null) {
        started.countDown();
      } else {
        CLEANERS.get(stripe).register(new Object(), started::countDown);
      }
    }
    collections++;
    runCollector();
    boolean interrupted = Thread.interrupted();
    try {
      started.await(1, TimeUnit.SECONDS);
      for (long before = Long.MAX_VALUE, now = usedBytes(); now < before; before = now, now = usedBytes()) {
        Thread.sleep(2);
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    SURVIVORS.set(usedBytes());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Servers often run with -XX:+DisableExplicitGC, which does not stop the diagnostic command. */
  private static void runCollector() {
    WeakReference<Object> witness = new WeakReference<>(new Object());
    System.gc();
    if (!witness.refersTo(null) && IS_MANAGED) {
      HotSpot.collect();
    }
  }
}

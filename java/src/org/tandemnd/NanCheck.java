package org.tandemnd;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/**
 * While it is open, an op of its thread throws {@link TandemException.NanResult} if it makes a NaN that its inputs did
 * not have. So does a tape's gradient, which names the forward op. It needs a platform thread.
 */
public final class NanCheck implements AutoCloseable {
  private final Cleaner.Cleanable cleanable;

  /** Opens a check on the calling thread. */
  public NanCheck() {
    Require.platformThread("a NaN check");
    cleanable = Garbage.watchHandle(this, Native.openNanCheck(), Native::closeNanCheck);
  }

  /** Ends the check. Closing it again does nothing. */
  @Override
  public void close() {
    cleanable.clean();
    Reference.reachabilityFence(this);
  }
}

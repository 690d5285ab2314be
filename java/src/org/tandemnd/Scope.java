package org.tandemnd;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Closes the arrays that its thread makes while it is open, except those that are detached or kept. One that is
 * dropped before that is collected, as it is outside a scope.
 *
 * <pre>{@code
 * try (Scope scope = new Scope()) {
 *   return scope.keep(x.sub(mean).div(deviation));
 * }
 * }</pre>
 */
public final class Scope implements AutoCloseable {
  private final ThreadState thread = ThreadState.get();
  private final Scope outer = thread.scope;
  private final List<Member> arrays = new ArrayList<>();
  private int nextSweep = 64;
  private boolean closed;

  private static final class Member extends WeakReference<NDArray> {
    private final Cleaner.Cleanable cleanable;

    Member(NDArray array) {
      super(array);
      cleanable = array.cleanable;
    }

    /** For an array that has been collected, whose cleaner may not have run yet. */
    void release() {
      cleanable.clean();
    }
  }

  /** Opens a scope on the calling thread, inside the one that is open there. */
  public Scope() {
    thread.scope = this;
  }

  /**
   * Hands an array of this scope, or of one inside it, to the scope around it; or with none, detaches it. Returns the
   * array.
   */
  public NDArray keep(NDArray array) {
    requireOwnThread();
    if (Require.nonNull(array, "array").isClosed()) {
      throw new TandemException.Closed("the array is closed");
    }
    Scope owner = array.scope;
    while (owner != null && owner != this) {
      owner = owner.outer;
    }
    if (owner == this) {
      array.detach();
      if (outer != null) {
        outer.add(array);
      }
    }
    return array;
  }

  /** Closes the arrays, and any scopes still open inside this one. Closing it again does nothing. */
  @Override
  public void close() {
    requireOwnThread();
    while (!closed) {
      thread.scope.closeInnermost();
    }
  }

  void add(NDArray array) {
    // A long-lived scope does not pile up arrays that have left it.
    if (arrays.size() == nextSweep) {
      arrays.removeIf(member -> {
        NDArray held = member.get();
        if (held == null) {
          member.release();
        }
        return held == null || held.scope != this;
      });
      nextSweep = 2 * arrays.size() + 64;
    }
    arrays.add(new Member(array));
    array.scope = this;
  }

  private void closeInnermost() {
    closed = true;
    thread.scope = outer;
    for (Member member : arrays) {
      NDArray array = member.get();
      if (array == null) {
        member.release();
      } else if (array.scope == this) {
        array.close();
      }
    }
    arrays.clear();
  }

  private void requireOwnThread() {
    if (ThreadState.get() != thread) {
      throw new TandemException.BadInput("a scope can be used only by the thread that opened it");
    }
  }
}

package org.tandemnd;

/** All that the package keeps for a thread, so that a call looks it up once. */
final class ThreadState {
  private static final ThreadLocal<ThreadState> STATES = ThreadLocal.withInitial(ThreadState::new);

  /** The innermost open scope, or null. */
  Scope scope;
  /** Null for the process's default. */
  Device device;
  /** The stream of new generators, or null. */
  Long stream;
  /** The bytes that the thread may allocate before it next looks at the process's total. */
  long allowance;
  /** What a callback of a {@link CustomOp} last threw, until it becomes the cause of the call's exception. */
  Throwable callbackFailure;
  /** Which of the cleaners it uses. */
  /** How many functions of compiled calls and of transforms the thread is in. */
  int functionDepth;
  final int stripe = Garbage.nextStripe();

  static ThreadState get() {
    return STATES.get();
  }

  long context() {
    return device == null ? 0 : device.context;
  }
}

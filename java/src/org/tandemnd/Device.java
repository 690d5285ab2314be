package org.tandemnd;

/** Where ops run: the CPU or a CUDA device. Arrays belong to no device, and are copied to one when an op needs them. */
public final class Device {
  /** The host's processors. */
  public static final Device CPU = new Device(-1);

  private final int index;
  final long context;

  private Device(int index) {
    this.index = index;
    context = Native.context(index);
  }

  /** A CUDA device. If it is missing, the {@link TandemException.DeviceError} says why. */
  public static Device cuda(int index) {
    if (index < 0) {
      throw new TandemException.DeviceError("there is no CUDA device " + index);
    }
    return new Device(index);
  }

  /** The usable CUDA devices: 0 where there is no back end, driver or card. */
  public static int cudaCount() {
    return Native.deviceCount();
  }

  /** The calling thread's device. Until it chooses one, that is what TANDEM_DEVICE says, or else the CPU. */
  public static Device current() {
    Device chosen = ThreadState.get().device;
    return chosen != null ? chosen : new Device(Native.defaultDevice());
  }

  /** Makes this the calling thread's device, until the result is closed. */
  public Choice use() {
    return new Choice(this);
  }

  /** -1 for the CPU. */
  public int index() {
    return index;
  }

  /** The model of a CUDA device, or "CPU". */
  public String name() {
    return index < 0 ? "CPU" : Native.decode(Native.deviceName(index));
  }

  /** The bytes of a CUDA device's memory. */
  public long totalMemory() {
    return memory(false);
  }

  /** Those that no process has taken. */
  public long freeMemory() {
    return memory(true);
  }

  private long memory(boolean onlyFree) {
    if (index < 0) {
      throw new TandemException.DeviceError("the CPU has no device memory");
    }
    return Native.deviceMemory(index, onlyFree);
  }

  /** Waits for the ops queued on the device. Reading an array waits by itself, so this is for timing. */
  public void synchronize() {
    Native.synchronize(context);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Device device && device.index == index;
  }

  @Override
  public int hashCode() {
    return index;
  }

  /** {@code cpu} or {@code cuda:N}. */
  @Override
  public String toString() {
    return index < 0 ? "cpu" : "cuda:" + index;
  }

  /** A thread's choice of a device. */
  public static final class Choice implements AutoCloseable {
    private final ThreadState thread = ThreadState.get();
    private final Device before = thread.device;
    private boolean closed;

    private Choice(Device device) {
      thread.device = device;
    }

    /** Gives the thread the device that it had before. Closing it again does nothing. */
    @Override
    public void close() {
      if (ThreadState.get() != thread) {
        throw new TandemException.BadInput("only the thread that chose a device can end the choice");
      }
      if (!closed) {
        thread.device = before;
      }
      closed = true;
    }
  }
}

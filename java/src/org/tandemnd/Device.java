package org.tandemnd;

import org.jspecify.annotations.Nullable;

/** Where ops run: the CPU or a CUDA device. Arrays belong to no device, and are copied to one when an op needs them. */
public final class Device {
  /** The host's processors. */
  public static final Device CPU = new Device(-1);

  private final int index;
  final long context;

  private Device(int index) {
    this(index, Native.context(index));
  }

  private Device(int index, long context) {
    this.index = index;
    this.context = context;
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
    return Native.deviceMemory(cudaIndex("device memory"), onlyFree);
  }

  /**
   * Tandem's own use of a device's memory, in bytes.
   *
   * @param allocated what arrays and temporaries have now
   * @param peak the most that they have had, since the start or {@link Device#resetPeakMemory}
   * @param reserved what they have, and what the memory pool keeps for later
   */
  public record MemoryStats(long allocated, long peak, long reserved) {}

  /** How much of a CUDA device's memory Tandem has. */
  public MemoryStats memoryStats() {
    long[] bytes = Native.memoryStats(cudaIndex("device memory"));
    return new MemoryStats(bytes[0], bytes[1], bytes[2]);
  }

  /** Starts the peak again from what is allocated now. */
  public void resetPeakMemory() {
    Native.resetPeakMemory(cudaIndex("device memory"));
  }

  /** Waits for the device, and gives back what the pool keeps and the copies of arrays that the host also holds. */
  public void releaseCachedMemory() {
    Native.releaseCachedMemory(cudaIndex("device memory"));
  }

  /** Another stream on a CUDA device. There are 32, which are handed out in turn and need no closing. */
  public Stream newStream() {
    return new Stream(new Device(index, Native.newStream(cudaIndex("streams"))));
  }

  private int cudaIndex(String wanted) {
    if (index < 0) {
      throw new TandemException.DeviceError("the CPU has no " + wanted);
    }
    return index;
  }

  /** Waits for the ops queued on all the device's streams. Reading an array waits by itself, so this is for timing. */
  public void synchronize() {
    if (index >= 0) {
      Native.synchronizeDevice(index);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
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

  /** A queue of work on a CUDA device. Ops on different streams may overlap, unless one needs an array of the other. */
  public static final class Stream {
    private final Device device;

    private Stream(Device device) {
      this.device = device;
    }

    /** Makes the calling thread's ops run on this stream, until the result is closed. */
    public Choice use() {
      return device.use();
    }

    /** Waits for the ops queued on this stream. */
    public void synchronize() {
      Native.synchronize(device.context);
    }

    /** The {@code cudaStream_t}, for kernels of your own. */
    public long handle() {
      return Native.stream(device.context);
    }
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

package org.tandemnd;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * For a framework that has memory and kernels of its own. Addresses and CUDA streams are numbers here, and are taken on
 * trust.
 */
public final class Embedding {
  private Embedding() {}

  /** A source of native memory. Any thread may call it, and it must not call Tandem. */
  public interface Allocator {
    /**
     * Returns the address of memory that is aligned to 64 bytes, or to 256 on a device, where it must be ready for the
     * stream. For host memory the device is -1. Returning 0, or throwing, means that there is none.
     */
    long allocate(long bytes, int device, long stream);

    /** Takes memory back. On a device, work that is already queued on the stream may still use it. */
    void release(long address, long bytes, int device, long stream);
  }

  /**
   * From now on arrays of more than 64 bytes get their host memory from this, or with null from Tandem. Memory always
   * goes back to the allocator that gave it.
   */
  public static void setHostAllocator(@Nullable Allocator allocator) {
    Native.setAllocator(false, allocator);
  }

  /** The same for all device memory. */
  public static void setDeviceAllocator(@Nullable Allocator allocator) {
    Native.setAllocator(true, allocator);
  }

  /** As {@link NDArray#wrap}, for a buffer that nobody will write. Each part is copied to a device only once. */
  public static NDArray wrapImmutable(ByteBuffer buffer, DataType type, long... shape) {
    return Transfers.wrap(buffer, type, shape, true);
  }

  /**
   * As {@link NDArray#wrap}, for a buffer and as many bytes on a device, which Tandem keeps in step. Touch either only
   * inside a {@link Use}. In return only the stale bytes of the views in use are ever transferred.
   *
   * @param deviceAddress 0 to let Tandem allocate the device's half
   * @param isCurrentOnDevice whether the device's half holds the values, and not the buffer
   * @param onRelease runs on any thread once the array and its views are gone; it may be null
   */
  public static NDArray wrapPair(ByteBuffer host, Device device, long deviceAddress, boolean isCurrentOnDevice,
      @Nullable Runnable onRelease, DataType type, long... shape) {
    ShapeInfo info = Transfers.layoutOn(host, type, shape);
    if (host.isReadOnly()) {
      throw new TandemException.BadInput("a pair needs a buffer that can be written");
    }
    Runnable loan = () -> {
      Reference.reachabilityFence(host);
      if (onRelease != null) {
        onRelease.run();
      }
    };
    return NDArray.adopt(Native.wrapPair(host.slice(), deviceAddress, host.remaining(),
        Require.nonNull(device, "device").context, info.words, isCurrentOnDevice ? Native.CURRENT_ON_DEVICE : 0, loan));
  }

  /**
   * Shares an array's memory on a device, with no copy, as the address of a DLPack 1.x {@code
   * DLManagedTensorVersioned}. Whoever takes it must call its deleter once, even if the array has been closed. If
   * nobody does take it, close what
   * {@link #fromDlpack} makes of it.
   */
  public static long toDlpack(NDArray array, Device device) {
    return Require.nonNull(array, "array").with(own -> Native.toDlpack(own, Require.nonNull(device, "device").context));
  }

  /**
   * An array on the memory of the {@code DLManagedTensorVersioned} at this address. The tensor's deleter is called once
   * the array and its views are gone, and not if this throws.
   */
  public static NDArray fromDlpack(long tensor) {
    return NDArray.adopt(Native.fromDlpack(tensor));
  }

  /** Brings the arrays up to date on the host. Closing the result registers that {@code writes} have changed there. */
  public static Use preparePrimaryUse(List<NDArray> writes, List<NDArray> reads) {
    return new Use(writes, reads, 0);
  }

  /** The same for kernels on the thread's current device. Neither this nor closing waits for it. */
  public static Use prepareSpecialUse(List<NDArray> writes, List<NDArray> reads) {
    return new Use(writes, reads, Device.current().context);
  }

  /** A prepared use of arrays' memory. It belongs to the platform thread that prepared it. */
  public static final class Use implements AutoCloseable {
    private final long[] writes;
    private final long[] reads;
    /** 0 for the host. */
    private final long context;
    private boolean closed;

    private Use(List<NDArray> writes, List<NDArray> reads, long context) {
      Require.platformThread("a prepared use");
      this.writes = handlesOf(Require.nonNull(writes, "writes"));
      this.reads = handlesOf(Require.nonNull(reads, "reads"));
      this.context = context;
      Native.prepareOrRegister(false, this.writes, this.reads, context);
      Reference.reachabilityFence(writes);
      Reference.reachabilityFence(reads);
    }

    private static long[] handlesOf(List<NDArray> arrays) {
      return arrays.stream().mapToLong(array -> Require.nonNull(array, "an array").handle).toArray();
    }

    /** The address of element [0,...,0] of one of the arrays, valid until this is closed. */
    public long address(NDArray array) {
      return Require.nonNull(array, "array").with(own -> Native.address(own, context, false));
    }

    /** The address of a copy of an array's shapeInfo on the device. */
    public long shapeInfoAddress(NDArray array) {
      return Require.nonNull(array, "array").with(own -> Native.address(own, deviceContext(), true));
    }

    /** The cudaStream_t to launch on. */
    public long stream() {
      return Native.stream(deviceContext());
    }

    private long deviceContext() {
      if (context == 0) {
        throw new TandemException.DeviceError("this use is on the host");
      }
      return context;
    }

    /** Registers the use. Closing it again does nothing. */
    @Override
    public void close() {
      if (!closed) {
        Native.prepareOrRegister(true, writes, reads, context);
      }
      closed = true;
    }
  }
}

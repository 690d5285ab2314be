package org.tandemnd;

/** A refused or failed call, with the library's message. There is a subclass for each status of the C interface. */
public abstract sealed class TandemException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  private TandemException(int status, String message) {
    super(message);
    this.status = status;
  }

  /** The status code of the C interface. */
  public int status() {
    return status;
  }

  /** Called by the JNI library. */
  static TandemException of(int status, byte[] text) {
    TandemException exception = withStatus(status, Native.decode(text));
    ThreadState thread = ThreadState.get();
    if (thread.callbackFailure != null) {
      exception.initCause(thread.callbackFailure);
      thread.callbackFailure = null;
    }
    return exception;
  }

  private static TandemException withStatus(int status, String message) {
    return switch (status) {
      case 1 -> new BadInput(message);
      case 2 -> new BadShape(message);
      case 3 -> new BadRank(message);
      case 4 -> new BadParams(message);
      case 5 -> new BadOutput(message);
      case 34 -> new BadArguments(message);
      case 100 -> new BadDataType(message);
      case 101 -> new OutOfMemory(message);
      case 102 -> new FileError(message);
      case 103 -> new DeviceError(message);
      case 104 -> new Closed(message);
      case 105 -> new NanResult(message);
      default -> new KernelFailure(message);
    };
  }

  /** An index or value that cannot be used, or a null. */
  public static final class BadInput extends TandemException {
    private static final long serialVersionUID = 1;

    BadInput(String message) {
      super(1, message);
    }
  }

  /** Extents that do not fit together, or a size that overflows. */
  public static final class BadShape extends TandemException {
    private static final long serialVersionUID = 1;

    BadShape(String message) {
      super(2, message);
    }
  }

  /** Too many or too few axes. */
  public static final class BadRank extends TandemException {
    private static final long serialVersionUID = 1;

    BadRank(String message) {
      super(3, message);
    }
  }

  /** An argument with an invalid value, such as an axis. */
  public static final class BadParams extends TandemException {
    private static final long serialVersionUID = 1;

    BadParams(String message) {
      super(4, message);
    }
  }

  /** An output that has the wrong shape, is read-only or overlaps. */
  public static final class BadOutput extends TandemException {
    private static final long serialVersionUID = 1;

    BadOutput(String message) {
      super(5, message);
    }
  }

  /** The wrong number of inputs, outputs or arguments; an unknown op. */
  public static final class BadArguments extends TandemException {
    private static final long serialVersionUID = 1;

    BadArguments(String message) {
      super(34, message);
    }
  }

  /** A failure inside an op's own code. */
  public static final class KernelFailure extends TandemException {
    private static final long serialVersionUID = 1;

    KernelFailure(String message) {
      super(50, message);
    }
  }

  /** A dtype that the op or its output does not take. */
  public static final class BadDataType extends TandemException {
    private static final long serialVersionUID = 1;

    BadDataType(String message) {
      super(100, message);
    }
  }

  /** Too little host or device memory. */
  public static final class OutOfMemory extends TandemException {
    private static final long serialVersionUID = 1;

    OutOfMemory(String message) {
      super(101, message);
    }
  }

  /** A file that cannot be read, written or understood. */
  public static final class FileError extends TandemException {
    private static final long serialVersionUID = 1;

    FileError(String message) {
      super(102, message);
    }
  }

  /** A device that is missing or has failed. */
  public static final class DeviceError extends TandemException {
    private static final long serialVersionUID = 1;

    DeviceError(String message) {
      super(103, message);
    }
  }

  /** A NaN that was made while a {@link NanCheck} was open. */
  public static final class NanResult extends TandemException {
    private static final long serialVersionUID = 1;

    NanResult(String message) {
      super(105, message);
    }
  }

  /** The use of an array that has been closed. */
  public static final class Closed extends TandemException {
    private static final long serialVersionUID = 1;

    Closed(String message) {
      super(104, message);
    }
  }
}

package org.tandemnd;

import java.util.Locale;

/** Element types. */
public enum DataType {
  BOOL(1, 1, 524288),
  INT8(7, 1, 32768),
  INT16(8, 2, 65536),
  INT32(9, 4, 131072),
  INT64(10, 8, 262144),
  UINT8(11, 1, 8421376),
  UINT16(12, 2, 8454144),
  UINT32(13, 4, 8519680),
  UINT64(14, 8, 8650752),
  FLOAT16(3, 2, 4096),
  BFLOAT16(17, 2, 2048),
  FLOAT32(5, 4, 8192),
  FLOAT64(6, 8, 16384),
  /** Pairs of float32: the real part, and then the imaginary part. */
  COMPLEX64(30, 8, 1L << 40),
  /** Pairs of float64. */
  COMPLEX128(31, 16, 1L << 41);

  /** ND4J's name for {@link #FLOAT32}. */
  public static final DataType FLOAT = FLOAT32;
  /** ND4J's name for {@link #FLOAT64}. */
  public static final DataType DOUBLE = FLOAT64;
  /** ND4J's name for {@link #FLOAT16}. */
  public static final DataType HALF = FLOAT16;
  /** ND4J's name for {@link #INT32}. */
  public static final DataType INT = INT32;
  /** ND4J's name for {@link #INT64}. */
  public static final DataType LONG = INT64;

  private static final DataType[] ALL = values();

  final int code;
  /** Its bits in a shapeInfo. */
  final long extras;
  private final int width;

  DataType(int code, int width, long extras) {
    this.code = code;
    this.width = width;
    this.extras = extras;
  }

  /** The bytes of one element. */
  public int width() {
    return width;
  }

  /** Whether it is {@link #COMPLEX64} or {@link #COMPLEX128}. */
  public boolean isComplex() {
    return this == COMPLEX64 || this == COMPLEX128;
  }

  boolean isFloat() {
    return name().contains("FLOAT");
  }

  /** NumPy's name for the type, as messages have it. */
  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  static DataType ofExtras(long extras) {
    for (DataType type : ALL) {
      if (type.extras == (extras & ~0xff)) {
        return type;
      }
    }
    throw new TandemException.BadDataType("extras " + extras + " name no dtype");
  }
}

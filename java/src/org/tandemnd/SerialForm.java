package org.tandemnd;

import java.io.Serializable;

/**
 * What is stored for an NDArray, so its name and components stay. The format has no bfloat16, which is kept exactly as
 * float32. A component that an older stream lacks is read as false.
 */
record SerialForm(byte[] npy, boolean bfloat16, boolean weak) implements Serializable {
  static SerialForm of(NDArray array) {
    if (array.dataType() != DataType.BFLOAT16) {
      return new SerialForm(array.toNpy(), false, array.with(Native::isWeak));
    }
    try (NDArray wide = array.castTo(DataType.FLOAT32)) {
      return new SerialForm(wide.toNpy(), true, false);
    }
  }

  private Object readResolve() {
    if (weak) {
      try (NDArray stored = NDArray.loadNpy(npy)) {
        if (stored.dataType().isComplex()) {
          try (NDArray real = stored.real(); NDArray imag = stored.imag()) {
            return NDArray.complexScalar(real.getDouble(), imag.getDouble());
          }
        }
        return stored.dataType() == DataType.INT64 ? NDArray.scalar(stored.getLong())
                                                   : NDArray.scalar(stored.getDouble());
      }
    }
    if (!bfloat16) {
      return NDArray.loadNpy(npy);
    }
    try (NDArray wide = NDArray.loadNpy(npy)) {
      return wide.castTo(DataType.BFLOAT16);
    }
  }
}

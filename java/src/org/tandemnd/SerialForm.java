package org.tandemnd;

import java.io.Serializable;

/**
 * What is stored for an NDArray, so its name and components stay. The format has no bfloat16, which is kept exactly as
 * float32.
 */
record SerialForm(byte[] npy, boolean bfloat16) implements Serializable {
  static SerialForm of(NDArray array) {
    if (array.dataType() != DataType.BFLOAT16) {
      return new SerialForm(array.toNpy(), false);
    }
    try (NDArray wide = array.castTo(DataType.FLOAT32)) {
      return new SerialForm(wide.toNpy(), true);
    }
  }

  private Object readResolve() {
    if (!bfloat16) {
      return NDArray.loadNpy(npy);
    }
    try (NDArray wide = NDArray.loadNpy(npy)) {
      return wide.castTo(DataType.BFLOAT16);
    }
  }
}

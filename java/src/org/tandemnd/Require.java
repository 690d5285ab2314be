package org.tandemnd;

/** Checks of arguments that never reach the library. */
final class Require {
  private Require() {}

  static <T> T nonNull(T value, String name) {
    if (value == null) {
      throw new TandemException.BadInput(name + " is null");
    }
    return value;
  }
}

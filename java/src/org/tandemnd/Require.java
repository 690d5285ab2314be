package org.tandemnd;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Locale;

/** Checks of arguments that never reach the library. */
final class Require {
  /** Null before Java 19. */
  private static final Method IS_VIRTUAL = Arrays.stream(Thread.class.getMethods())
                                               .filter(method -> method.getName().equals("isVirtual"))
                                               .findAny()
                                               .orElse(null);

  private Require() {}

  /** A virtual thread moves between the system's threads, and would leave behind what the library keeps for those. */
  static void platformThread(String what) {
    try {
      if (IS_VIRTUAL != null && (Boolean) IS_VIRTUAL.invoke(Thread.currentThread())) {
        throw new TandemException.BadInput(what + " needs a platform thread, and this one is virtual");
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  static NDArray vector(NDArray array) {
    if (nonNull(array, "vector").rank() > 2 || (array.rank() == 2 && array.rows() != 1 && array.columns() != 1)) {
      throw new TandemException.BadShape(array.shapeInfo() + " is not a vector");
    }
    return array;
  }

  /** The text that an op takes for one of its enum's constants. */
  static String choice(Enum<?> constant) {
    return nonNull(constant, "the choice").name().toLowerCase(Locale.ROOT);
  }

  static <T> T nonNull(T value, String name) {
    if (value == null) {
      throw new TandemException.BadInput(name + " is null");
    }
    return value;
  }
}

package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.function.Executable;
import org.tandemnd.NDArray;
import org.tandemnd.TandemException;

/** What the tests share. */
final class Checks {
  /** The top build folder. */
  static final Path BUILD = Path.of(System.getProperty("test.build"));

  private Checks() {}

  /** A float64 array of 1, 2, 3 and so on. */
  static NDArray counting(long... shape) {
    long length = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
    return NDArray.of(LongStream.rangeClosed(1, length).asDoubleStream().toArray(), shape);
  }

  static void assertHolds(NDArray array, double... values) {
    assertArrayEquals(values, array.toDoubleArray());
  }

  static void assertFails(Class<? extends TandemException> kind, String words, Executable action) {
    String message = assertThrows(kind, action).getMessage();
    assertTrue(message.contains(words), message);
  }

  static void assertPrints(String expected, Runnable example) {
    PrintStream usual = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      example.run();
    } finally {
      System.setOut(usual);
    }
    assertEquals(expected, printed.toString(StandardCharsets.UTF_8));
  }

  /** Collects garbage until the condition holds. */
  static void awaitCollection(BooleanSupplier condition) throws InterruptedException {
    for (int tries = 0; tries < 500 && !condition.getAsBoolean(); tries++) {
      System.gc();
      Thread.sleep(10);
    }
    assertTrue(condition.getAsBoolean(), "garbage collection did not free it");
  }

  /** A figure from /proc/self/status. */
  static long processStatus(String name) throws IOException {
    Matcher line = Pattern.compile(name + ":\\s*(\\d+)").matcher(Files.readString(Path.of("/proc/self/status")));
    assertTrue(line.find());
    return Long.parseLong(line.group(1));
  }
}

package org.tandemnd.spark.tests;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.NDArray;

final class ExampleTest {
  private static String printedBy(Executable program) {
    PrintStream usual = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true));
    try {
      assertDoesNotThrow(program);
    } finally {
      System.setOut(usual);
    }
    return printed.toString();
  }

  static void assertPrints(String wanted, Executable program) {
    assertEquals(wanted, printedBy(program));
  }

  @Test
  void theFitIsThatOfOneMachine(@TempDir Path folder) throws ReflectiveOperationException {
    NDArray.of(new int[][] {{9, 0, 1, 0}, {2, 0, 7, 1}, {5, 0, 2, 3}}).saveNpy(folder.resolve("a.npy"));
    NDArray.of(new int[][] {{1, 0, 1, 8}, {6, 0, 4, 0}, {3, 0, 3, 4}}).saveNpy(folder.resolve("b.npy"));
    Method main = Class.forName("DirichletOnSpark").getMethod("main", String[].class);
    String printed = printedBy(() -> main.invoke(null, (Object) new String[] {folder.toString()}));
    assertTrue(printed.matches("(?s).*sum of alpha: 4.06972[89].*"), printed);
  }
}

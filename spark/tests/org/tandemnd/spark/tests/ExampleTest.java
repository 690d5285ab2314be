package org.tandemnd.spark.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.NDArray;

final class ExampleTest {
  @Test
  void theFitIsThatOfOneMachine(@TempDir Path folder) throws ReflectiveOperationException {
    NDArray.of(new int[][] {{9, 0, 1, 0}, {2, 0, 7, 1}, {5, 0, 2, 3}}).saveNpy(folder.resolve("a.npy"));
    NDArray.of(new int[][] {{1, 0, 1, 8}, {6, 0, 4, 0}, {3, 0, 3, 4}}).saveNpy(folder.resolve("b.npy"));
    PrintStream usual = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true));
    try {
      Class.forName("DirichletOnSpark")
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[] {folder.toString()});
    } finally {
      System.setOut(usual);
    }
    assertTrue(printed.toString().matches("(?s).*sum of alpha: 4.06972[89].*"), printed.toString());
  }
}

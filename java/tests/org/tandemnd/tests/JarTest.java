package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;

/** Loading the native libraries from the jar. */
final class JarTest {
  @TempDir Path folder;

  /** Computes, and exits while daemon threads are still in native code. */
  static final class Program {
    public static void main(String[] arguments) throws InterruptedException {
      NDArray x = NDArray.ones(DataType.FLOAT64, 100_000);
      for (int i = 0; i < 4; i++) {
        Thread busy = new Thread(() -> Stream.generate(() -> Ops.digamma(x)).forEach(NDArray::sum));
        busy.setDaemon(true);
        busy.start();
      }
      Thread.sleep(100);
      System.out.print("sum " + x.sum());
    }
  }

  private String runWith(Path jar, int status, String... options) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java",
        "-Djava.library.path=", "-Djava.io.tmpdir=" + folder, "-cp", jar + ":" + Checks.BUILD + "/java/tests/classes"));
    command.addAll(List.of(options));
    command.add(Program.class.getName());
    Process process = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(status, process.waitFor(), output);
    return output;
  }

  private static Path entry(FileSystem jar, String name) {
    return jar.getPath("org/tandemnd/lib/Linux-" + System.getProperty("os.arch"), name);
  }

  private Path copyOfTheJar() throws IOException {
    return Files.copy(Checks.BUILD.resolve("tandem.jar"), folder.resolve("a copy.jar"));
  }

  @Test
  void theJarAloneIsEnoughAndLeavesNoFiles() throws IOException, InterruptedException {
    Path jar = copyOfTheJar();
    assertTrue(runWith(jar, 0).endsWith("sum 100000.0"));
    try (Stream<Path> left = Files.list(folder)) {
      assertEquals(List.of(jar), left.toList());
    }
  }

  @Test
  void openMpComesFromTheJarAndNotFromTheSystem() throws IOException {
    assertHolds(counting(1), 1);
    List<String> loaded = Files.readAllLines(Path.of("/proc/self/maps"))
                              .stream()
                              .filter(line -> line.matches(".*/lib(g?omp|tandem)\\.so.*"))
                              .toList();
    assertTrue(loaded.stream().anyMatch(line -> line.contains("omp.so")));
    loaded.forEach(line -> assertTrue(line.matches(".*/tandem-\\d+/.*"), line));
  }

  @Test
  void aMissingSystemLibraryIsNamed() throws IOException, InterruptedException {
    Path jar = copyOfTheJar();
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      String library = Files.readString(entry(files, "libtandem.so.1"), StandardCharsets.ISO_8859_1);
      Files.writeString(entry(files, "libtandem.so.1"), library.replace("libgcc_s.so.1", "libabsent.so\0"),
          StandardCharsets.ISO_8859_1);
    }
    String output = runWith(jar, 1);
    assertTrue(output.matches("(?s).*native libraries did not load: .*libabsent.so: cannot open.*"), output);
  }

  @Test
  void aMissingEntryOrFolderIsNamed() throws IOException, InterruptedException {
    Path jar = copyOfTheJar();
    assertTrue(runWith(jar, 1, "-Dos.arch=sparc").contains("the jar has no libraries for Linux-sparc"));
    assertTrue(
        runWith(jar, 1, "-Dtandem.tmpdir=" + folder + "/none").contains("cannot unpack them into " + folder + "/none"));
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      Files.delete(entry(files, "libtandem.so.1"));
    }
    assertTrue(runWith(jar, 1).contains("the jar has no libtandem.so.1"));
  }
}

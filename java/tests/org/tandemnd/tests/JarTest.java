package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;
import static org.tandemnd.tests.ChildJvm.entry;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
    return ChildJvm.finish(ChildJvm.start(folder, jar, Program.class, options), status);
  }

  private Path copyOfTheJar() throws IOException {
    return ChildJvm.copyOfTheJar(folder);
  }

  /** Loads the jar apart from the class path, and returns what it prints for an array of sevens. */
  private static String sevensFrom(Path jar) throws IOException, ReflectiveOperationException {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      Method of = loader.loadClass(NDArray.class.getName()).getMethod("of", int[].class, long[].class);
      return of.invoke(null, new int[] {7, 7}, new long[0]).toString();
    }
  }

  @Test
  void theJarAloneIsEnoughAndLeavesOnlyItsCache() throws IOException, InterruptedException {
    Path jar = copyOfTheJar();
    assertTrue(runWith(jar, 0).endsWith("sum 100000.0"));
    try (Stream<Path> left = Files.list(folder)) {
      assertEquals(
          List.of(jar, folder.resolve("tandem-" + Files.getAttribute(jar, "unix:uid"))), left.sorted().toList());
    }
  }

  @Test
  void classLoadersShareOneBuildAndAnotherIsRefused() throws IOException, ReflectiveOperationException {
    NDArray own = counting(2);
    Path jar = copyOfTheJar();
    assertEquals("[7 7]", sevensFrom(jar));
    assertEquals("[7 7]", sevensFrom(ChildJvm.JAR));
    try (FileSystem files = FileSystems.newFileSystem(jar)) {
      Files.writeString(entry(files, "index"), "9" + Files.readString(entry(files, "index")));
    }
    Path other = Files.move(jar, folder.resolve("other.jar"));
    Throwable refusal = assertThrows(InvocationTargetException.class, () -> sevensFrom(other)).getCause();
    assertTrue(refusal.getMessage().matches(".*this jar is Tandem 9.*has loaded /.*only one build.*"), "" + refusal);
    System.gc();
    assertHolds(own.add(1), 2, 3);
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
    // Deflating a large array is very slow under -Xcheck:jni.
    try (FileSystem files = FileSystems.newFileSystem(jar, Map.of("noCompression", true))) {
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

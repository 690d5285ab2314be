package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the tests' programs in JVMs of their own, on the jar or on a changed copy of it. */
final class ChildJvm {
  static final Path JAR = Checks.BUILD.resolve("tandem.jar");
  static final Path CLASSES = Checks.BUILD.resolve("java/tests/classes");

  private ChildJvm() {}

  /** The folder is its working directory, and the one for its temporary files. */
  static Process start(Path folder, Path jar, Class<?> program, String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java",
        "-Djava.library.path=", "-Djava.io.tmpdir=" + folder, "-cp", jar + ":" + CLASSES));
    command.addAll(List.of(options));
    command.add(program.getName());
    return new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
  }

  /** Ends its input, and returns its output once it has exited with this status. */
  static String finish(Process process, int status) throws IOException, InterruptedException {
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(status, process.waitFor(), output);
    return output;
  }

  static Path copyOfTheJar(Path folder) throws IOException {
    return Files.copy(JAR, folder.resolve("a copy.jar"));
  }

  static Path entry(FileSystem jar, String name) {
    return jar.getPath("org/tandemnd/lib/Linux-" + System.getProperty("os.arch"), name);
  }
}

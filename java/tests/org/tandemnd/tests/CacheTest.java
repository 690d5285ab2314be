package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;

/** The folder into which the jar unpacks its libraries. */
final class CacheTest {
  private static final String ANSWER = "started\n[2.]\n";

  @TempDir Path folder;
  private Path cache;
  private String build;

  /** Starts on an interrupted thread, and at the end of its input needs LAPACK, which is loaded only then. */
  static final class Program {
    public static void main(String[] arguments) throws IOException {
      Thread.currentThread().interrupt();
      NDArray square = NDArray.of(new double[][] {{2}});
      System.out.println(Thread.interrupted() ? "started" : "the interrupt was lost");
      System.in.readAllBytes();
      System.out.println(Ops.eigh(square).values());
    }
  }

  @BeforeEach
  void findTheNames() throws IOException {
    cache = folder.resolve("tandem-" + Files.getAttribute(folder, "unix:uid"));
    try (FileSystem jar = FileSystems.newFileSystem(ChildJvm.JAR)) {
      build = Files.readAllLines(ChildJvm.entry(jar, "index")).get(0);
    }
  }

  private String run() throws IOException, InterruptedException {
    return ChildJvm.finish(ChildJvm.start(folder, ChildJvm.JAR, Program.class), 0);
  }

  private Process started(Path jar) throws IOException {
    Process process = ChildJvm.start(folder, jar, Program.class);
    assertEquals("started\n", new String(process.getInputStream().readNBytes(8)));
    return process;
  }

  private static Set<String> namesIn(Path parent) {
    return Set.of(parent.toFile().list());
  }

  /** Each library's inode and time, which a new copy would change. */
  private Map<String, Object> libraries() throws IOException {
    Map<String, Object> all = new TreeMap<>();
    for (String name : namesIn(cache.resolve(build))) {
      all.put(name, Files.readAttributes(cache.resolve(build).resolve(name), "unix:ino,lastModifiedTime,size"));
    }
    return all;
  }

  private void assertRunsWithoutTheCache(String reason) throws IOException, InterruptedException {
    Set<String> before = namesIn(folder);
    String output = run();
    assertTrue(output.contains(reason) && output.endsWith(ANSWER), output);
    assertEquals(before, namesIn(folder));
    assertFalse(Files.exists(cache.resolve(build)));
  }

  @Test
  void manyJvmsStartAtOnceAndALaterOneWritesNothing() throws IOException, InterruptedException {
    List<Process> jvms = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      jvms.add(ChildJvm.start(folder, ChildJvm.JAR, Program.class));
    }
    for (Process jvm : jvms) {
      assertEquals(ANSWER, ChildJvm.finish(jvm, 0));
    }
    Map<String, Object> first = libraries();
    started(ChildJvm.JAR).destroyForcibly().waitFor();
    assertEquals(ANSWER, run());
    assertEquals(first, libraries());
    assertEquals(Set.of(cache.getFileName().toString()), namesIn(folder));
    assertEquals(Set.of("lock", build), namesIn(cache));
  }

  @Test
  void whatAKillOrACleanerLeftIsRepaired() throws IOException, InterruptedException {
    run();
    Map<String, Object> whole = libraries();
    Files.delete(cache.resolve(build + "/libtandem_blas.so"));
    Files.writeString(cache.resolve(build + "/libtandem_jni.so"), "cut short");
    Files.writeString(cache.resolve(build + "/unfinished"), "half of a library");
    assertEquals(ANSWER, run());
    assertEquals(whole.keySet(), libraries().keySet());
    assertEquals(whole.get("libtandem.so.1"), libraries().get("libtandem.so.1"));
  }

  @Test
  void oldBuildsAreRemovedUnlessTheyAreInUse() throws IOException, InterruptedException {
    Path older = ChildJvm.copyOfTheJar(folder);
    try (FileSystem jar = FileSystems.newFileSystem(older)) {
      Path index = ChildJvm.entry(jar, "index");
      Files.writeString(index, Files.readString(index).replace(build, "running"));
    }
    Process running = started(older);
    Files.setLastModifiedTime(cache.resolve("running"), FileTime.fromMillis(0));
    for (int day = 1; day <= 5; day++) {
      Path old = Files.createDirectory(cache.resolve("day" + day));
      Files.createFile(old.resolve("libtandem.so.1"));
      Files.setLastModifiedTime(old, FileTime.fromMillis(day * 86_400_000L));
    }
    assertEquals(ANSWER, run());
    assertEquals(Set.of("lock", build, "day5", "day4", "day3", "running"), namesIn(cache));
    assertEquals("[2.]\n", ChildJvm.finish(running, 0));
  }

  @Test
  void aCacheThatOthersCouldChangeIsNotUsed() throws IOException, InterruptedException {
    Files.setAttribute(folder, "unix:mode", 0777);
    assertRunsWithoutTheCache("another user can write " + folder.toRealPath());
    Files.setAttribute(folder, "unix:mode", 01777);
    Files.setAttribute(Files.createDirectory(cache), "unix:mode", 0770);
    assertRunsWithoutTheCache("with mode 700");
    Files.setAttribute(cache, "unix:mode", 0700);
    Files.createSymbolicLink(cache, Files.move(cache, folder.resolve("elsewhere")));
    assertRunsWithoutTheCache("is not a folder");
  }

  @Test
  void aCacheOfAnotherOwnerIsNotUsed() throws IOException, InterruptedException {
    assumeTrue(cache.endsWith("tandem-0"), "only root can give a folder away");
    Files.setAttribute(Files.createDirectory(cache), "unix:mode", 0700);
    Files.setAttribute(cache, "unix:uid", 12345);
    assertRunsWithoutTheCache("is not a folder of this user's");
  }
}

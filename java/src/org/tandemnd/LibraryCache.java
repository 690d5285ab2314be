package org.tandemnd;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The user's unpacked libraries, with a folder for each build of the jar.
 *
 * <p>JVMs take turns through locks on the bytes of one file, which the system releases when a JVM dies. One that writes
 * holds the first byte. Each build has another, which a JVM shares for as long as it runs, as it loads some libraries
 * only on first use.
 */
final class LibraryCache {
  private static final int KEPT_BUILDS = 4;

  /** The locks last as long as this is reachable. */
  private static FileChannel locks;

  private LibraryCache() {}

  /** Returns a folder that has all the libraries. */
  @SuppressWarnings("try")
  static Path unpack(JarLibraries jar, Path parent) throws IOException {
    Path cache = PrivateFolder.inside(parent);
    locks = FileChannel.open(
        cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    locks.lock(byteOf(jar.build), 1, true);
    Path folder = cache.resolve(jar.build);
    if (!missing(jar, folder).isEmpty()) {
      try (FileLock writing = locks.lock(0, 1, false)) {
        removeOldBuilds(cache, jar.build);
        Files.createDirectories(folder);
        for (String name : missing(jar, folder)) {
          write(jar, name, folder);
        }
      }
    }
    folder.toFile().setLastModified(System.currentTimeMillis());
    return folder;
  }

  private static long byteOf(String build) {
    return 1 + Integer.toUnsignedLong(build.hashCode());
  }

  /** A cleaner of temporary files may have taken any of them. */
  private static List<String> missing(JarLibraries jar, Path folder) {
    List<String> names = new ArrayList<>();
    for (Map.Entry<String, Long> library : jar.sizes.entrySet()) {
      if (folder.resolve(library.getKey()).toFile().length() != library.getValue()) {
        names.add(library.getKey());
      }
    }
    return names;
  }

  /** A library gets its name once it is whole and on the disk. What a kill leaves, the next writer replaces. */
  private static void write(JarLibraries jar, String name, Path folder) throws IOException {
    Path unfinished = folder.resolve("unfinished");
    jar.copy(name, unfinished);
    try (FileChannel written = FileChannel.open(unfinished, StandardOpenOption.WRITE)) {
      written.force(true);
    }
    Files.move(unfinished, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }

  /** It keeps the builds that were started last, and any that a JVM is using. */
  private static void removeOldBuilds(Path cache, String ownBuild) throws IOException {
    Map<File, Long> lastStarts = new HashMap<>();
    for (File entry : entriesOf(cache.toFile())) {
      if (entry.isDirectory() && !entry.getName().equals(ownBuild)) {
        lastStarts.put(entry, entry.lastModified());
      }
    }
    List<File> others = new ArrayList<>(lastStarts.keySet());
    others.sort(Comparator.<File, Long>comparing(lastStarts::get).reversed());
    for (File old : others.subList(Math.min(KEPT_BUILDS - 1, others.size()), others.size())) {
      try (FileLock unused = locks.tryLock(byteOf(old.getName()), 1, false)) {
        if (unused != null) {
          entriesOf(old).forEach(File::delete);
          old.delete();
        }
      }
    }
  }

  private static List<File> entriesOf(File folder) {
    File[] entries = folder.listFiles();
    return entries == null ? List.of() : List.of(entries);
  }
}

package org.tandemnd;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** Loads the jar's native libraries. The JNI library finds the others beside itself. */
final class Libraries {
  private static final String JNI = "libtandem_jni.so";
  /** A literal is one object in the whole JVM, so every class loader's copy of this class takes the same lock. */
  private static final Object JVM_WIDE_LOCK = "org.tandemnd.Libraries.JVM_WIDE_LOCK";

  private Libraries() {}

  static void load() {
    Path parent = Path.of(System.getProperty("tandem.tmpdir", System.getProperty("java.io.tmpdir"))).toAbsolutePath();
    // An interrupt would close the cache's files.
    boolean interrupted = Thread.interrupted();
    try {
      synchronized (JVM_WIDE_LOCK) {
        loadFrom(new JarLibraries(), parent);
      }
    } catch (IOException e) {
      throw failure("cannot unpack them into " + parent + " (-Dtandem.tmpdir names another folder): " + e, e);
    } catch (UnsatisfiedLinkError e) {
      throw failure(e.getMessage(), e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void loadFrom(JarLibraries jar, Path parent) throws IOException {
    String loaded = loadedLibrary();
    if (loaded == null) {
      loadJni(unpack(jar, parent));
    } else if (loaded.contains(jar.build)) {
      // The JVM gives a file to one class loader only. This one's copy links to the libraries that are loaded.
      Path folder = unpackForThisJvm(jar, List.of(JNI), parent);
      loadJni(folder);
      Files.delete(folder.resolve(JNI));
      Files.delete(folder);
    } else {
      throw new UnsatisfiedLinkError("this jar is Tandem " + jar.build + ", but the process has loaded " + loaded
          + ". A process can have only one build of Tandem, so give all class loaders the same jar");
    }
  }

  /** The path of the process's libtandem, or null. The system would link ours to that one, whatever its version. */
  private static String loadedLibrary() throws IOException {
    Path maps = Path.of("/proc/self/maps");
    if (Files.isReadable(maps)) {
      for (String line : Files.readAllLines(maps, StandardCharsets.ISO_8859_1)) {
        if (line.contains("/libtandem.so")) {
          return line.substring(line.indexOf('/'));
        }
      }
    }
    return null;
  }

  private static Path unpack(JarLibraries jar, Path parent) throws IOException {
    try {
      return LibraryCache.unpack(jar, parent);
    } catch (IOException noCache) {
      Path folder = unpackForThisJvm(jar, jar.sizes.keySet(), parent);
      System.getLogger("org.tandemnd")
          .log(System.Logger.Level.WARNING,
              "Tandem unpacks its libraries at every start, as it cannot cache them (-Dtandem.tmpdir names another "
                  + "folder): " + noCache);
      return folder;
    }
  }

  private static Path unpackForThisJvm(JarLibraries jar, Collection<String> names, Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent, "tandem-" + jar.build + "-");
    folder.toFile().deleteOnExit();
    for (String name : names) {
      folder.resolve(name).toFile().deleteOnExit();
      jar.copy(name, folder.resolve(name));
    }
    return folder;
  }

  private static void loadJni(Path folder) {
    try {
      System.load(folder.resolve(JNI).toString());
    } catch (UnsatisfiedLinkError e) {
      throw new UnsatisfiedLinkError(
          e.getMessage() + " (if " + folder + " is mounted noexec, -Dtandem.tmpdir names another folder)");
    }
  }

  private static UnsatisfiedLinkError failure(String reason, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError("Tandem's native libraries did not load: " + reason);
    error.initCause(cause);
    return error;
  }
}

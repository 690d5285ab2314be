package org.tandemnd;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Unpacks the jar's native libraries into a private folder and loads them. */
final class Libraries {
  private static final String PLATFORM = System.getProperty("os.name") + "-" + System.getProperty("os.arch");

  private Libraries() {}

  static void load() {
    Path parent = Path.of(System.getProperty("tandem.tmpdir", System.getProperty("java.io.tmpdir")));
    try {
      // The JNI library finds the others beside itself. They stay until the JVM exits, as some are loaded on first use.
      System.load(unpack(parent).resolve("libtandem_jni.so").toAbsolutePath().toString());
    } catch (IOException e) {
      throw failure("cannot unpack them into " + parent + " (-Dtandem.tmpdir names another folder): " + e, e);
    } catch (UnsatisfiedLinkError e) {
      throw failure(e.getMessage() + " (if " + parent + " is mounted noexec, -Dtandem.tmpdir names another folder)", e);
    }
  }

  private static Path unpack(Path parent) throws IOException {
    String index;
    try (InputStream stream = open("index")) {
      index = new String(stream.readAllBytes(), StandardCharsets.UTF_8);
    }
    Path folder = Files.createTempDirectory(parent, "tandem-");
    folder.toFile().deleteOnExit();
    for (String name : index.split("\n")) {
      folder.resolve(name).toFile().deleteOnExit();
      try (InputStream stream = open(name)) {
        Files.copy(stream, folder.resolve(name));
      }
    }
    return folder;
  }

  private static InputStream open(String name) {
    InputStream stream = Libraries.class.getResourceAsStream("lib/" + PLATFORM + "/" + name);
    if (stream == null) {
      throw new UnsatisfiedLinkError(
          "the jar has no " + (name.equals("index") ? "libraries" : name) + " for " + PLATFORM);
    }
    return stream;
  }

  private static UnsatisfiedLinkError failure(String reason, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError("Tandem's native libraries did not load: " + reason);
    error.initCause(cause);
    return error;
  }
}

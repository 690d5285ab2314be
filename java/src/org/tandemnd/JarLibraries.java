package org.tandemnd;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;

/** The native libraries that the jar has for this platform. */
final class JarLibraries {
  private final String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");

  /** Tandem's version, and a digest of the libraries. */
  final String build;
  /** The bytes of each, by its name. */
  final Map<String, Long> sizes = new LinkedHashMap<>();

  JarLibraries() throws IOException {
    String[] lines;
    try (InputStream index = open("index")) {
      lines = new String(index.readAllBytes(), StandardCharsets.UTF_8).split("\n");
    }
    build = lines[0];
    for (int i = 1; i < lines.length; i++) {
      String[] nameAndSize = lines[i].split(" ");
      sizes.put(nameAndSize[0], Long.valueOf(nameAndSize[1]));
    }
  }

  void copy(String name, Path file) throws IOException {
    try (InputStream library = open(name)) {
      Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
    }
  }

  private InputStream open(String name) {
    InputStream stream = JarLibraries.class.getResourceAsStream("lib/" + platform + "/" + name);
    if (stream == null) {
      throw new UnsatisfiedLinkError(
          "the jar has no " + (name.equals("index") ? "libraries" : name) + " for " + platform);
    }
    return stream;
  }
}

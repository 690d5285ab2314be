package org.tandemnd;

import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The file formats, in the order of their codes in C. */
enum Format {
  NPY,
  ND4J,
  NPZ,
  NPZ_DEFLATED,
  SAFETENSORS;

  int code() {
    return ordinal() + 1;
  }

  NDArray load(Path path) {
    byte[] name = Native.encode(path);
    return NDArray.adopt(Garbage.allocate(() -> Native.load(code(), name, null)));
  }

  NDArray load(byte[] bytes) {
    Require.nonNull(bytes, "bytes");
    return NDArray.adopt(Garbage.allocate(() -> Native.load(code(), null, bytes)));
  }

  void save(Path path, Map<String, NDArray> arrays, Map<String, String> metadata) {
    byte[] name = Native.encode(path);
    // A failed save leaves a file as it was, but what went into a pipe cannot be taken back.
    if (Files.exists(path) && !Files.isRegularFile(path)) {
      write(name, arrays, metadata);
    } else {
      Garbage.allocate(() -> write(name, arrays, metadata));
    }
  }

  byte[] toBytes(Map<String, NDArray> arrays, Map<String, String> metadata) {
    try (NDArray contents = NDArray.adopt(Garbage.allocate(() -> write(null, arrays, metadata)))) {
      return contents.toByteArray();
    }
  }

  private long write(byte[] path, Map<String, NDArray> arrays, Map<String, String> metadata) {
    List<byte[]> names = new ArrayList<>();
    List<NDArray> values = new ArrayList<>();
    Require.nonNull(arrays, "arrays").forEach((name, array) -> {
      names.add(Native.encode(name, "a name"));
      values.add(Require.nonNull(array, "the array " + name));
    });
    List<byte[]> pairs = new ArrayList<>();
    Require.nonNull(metadata, "metadata").forEach((key, value) -> {
      pairs.add(Native.encode(key, "a key"));
      pairs.add(Native.encode(value, "a value"));
    });
    try {
      long[] handles = values.stream().mapToLong(array -> array.handle).toArray();
      return Native.save(code(), path, names.toArray(byte[][] ::new), handles, pairs.toArray(byte[][] ::new));
    } finally {
      Reference.reachabilityFence(values);
    }
  }
}

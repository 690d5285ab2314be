package org.tandemnd;

import java.io.ByteArrayOutputStream;
import java.lang.ref.Reference;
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
    write(Native.encode(path), arrays, metadata);
  }

  byte[] toBytes(Map<String, NDArray> arrays, Map<String, String> metadata) {
    try (NDArray contents = NDArray.adopt(write(null, arrays, metadata))) {
      return contents.toByteArray();
    }
  }

  private long write(byte[] path, Map<String, NDArray> arrays, Map<String, String> metadata) {
    ByteArrayOutputStream names = new ByteArrayOutputStream();
    List<NDArray> values = new ArrayList<>();
    Require.nonNull(arrays, "arrays").forEach((name, array) -> {
      append(names, name, "a name");
      values.add(Require.nonNull(array, "the array " + name));
    });
    ByteArrayOutputStream pairs = new ByteArrayOutputStream();
    Require.nonNull(metadata, "metadata").forEach((key, value) -> {
      append(pairs, key, "a key");
      append(pairs, value, "a value");
    });
    try {
      long[] handles = values.stream().mapToLong(array -> array.handle).toArray();
      return Native.save(code(), path, names.toByteArray(), handles, pairs.toByteArray());
    } finally {
      Reference.reachabilityFence(values);
    }
  }

  private static void append(ByteArrayOutputStream list, String text, String role) {
    list.writeBytes(Native.encode(text, role));
    list.write(0);
  }
}

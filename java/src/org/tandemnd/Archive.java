package org.tandemnd;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An open file of named arrays, which are read when they are asked for. Threads may share it, and its arrays
 * outlive it. A save replaces a file only once the new one is whole.
 */
public final class Archive implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long handle;
  private final Cleaner.Cleanable cleanable;
  private final List<String> names;
  private final Map<String, String> metadata = new LinkedHashMap<>();

  private Archive(Format format, byte[] path, byte[] bytes) {
    long opened = Garbage.allocate(() -> Native.openArchive(format.code(), path, bytes));
    handle = opened;
    cleanable = CLEANER.register(this, () -> Native.closeArchive(opened));
    names = texts(false);
    List<String> pairs = texts(true);
    for (int i = 0; i < pairs.size(); i += 2) {
      metadata.put(pairs.get(i), pairs.get(i + 1));
    }
  }

  /** Opens what NumPy's savez or savez_compressed wrote. */
  public static Archive openNpz(Path path) {
    return new Archive(Format.NPZ, Native.encode(path), null);
  }

  /** The same for a file's contents. */
  public static Archive openNpz(byte[] bytes) {
    return new Archive(Format.NPZ, null, Require.nonNull(bytes, "bytes"));
  }

  /** Opens a safetensors file, or the .json index of a sharded checkpoint. */
  public static Archive openSafetensors(Path path) {
    return new Archive(Format.SAFETENSORS, Native.encode(path), null);
  }

  /** The same for a file's contents. */
  public static Archive openSafetensors(byte[] bytes) {
    return new Archive(Format.SAFETENSORS, null, Require.nonNull(bytes, "bytes"));
  }

  /**
   * Opens what ND4J's DataSet.save wrote, with those of "features", "labels", "featuresMask" and "labelsMask" that it
   * has. Or opens a model of DL4J's ModelSerializer, with all its parameters in "coefficients", perhaps an
   * "updaterState", and its JSON as the metadata "configuration".
   */
  public static Archive openNd4j(Path path) {
    return new Archive(Format.ND4J, Native.encode(path), null);
  }

  /** The same for a file's contents. */
  public static Archive openNd4j(byte[] bytes) {
    return new Archive(Format.ND4J, null, Require.nonNull(bytes, "bytes"));
  }

  /** Writes a .npz file. */
  public static void saveNpz(Path path, Map<String, NDArray> arrays, boolean compress) {
    (compress ? Format.NPZ_DEFLATED : Format.NPZ).save(path, arrays, Map.of());
  }

  /** The contents of such a file. */
  public static byte[] toNpz(Map<String, NDArray> arrays, boolean compress) {
    return (compress ? Format.NPZ_DEFLATED : Format.NPZ).toBytes(arrays, Map.of());
  }

  /** Writes a safetensors file. */
  public static void saveSafetensors(Path path, Map<String, NDArray> arrays, Map<String, String> metadata) {
    Format.SAFETENSORS.save(path, arrays, metadata);
  }

  /** The contents of such a file. */
  public static byte[] toSafetensors(Map<String, NDArray> arrays, Map<String, String> metadata) {
    return Format.SAFETENSORS.toBytes(arrays, metadata);
  }

  /** In the order of the file. */
  public List<String> names() {
    return names;
  }

  /** A .npz has none. */
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(metadata);
  }

  /** Reads one array. */
  public NDArray load(String name) {
    return get(name, false);
  }

  /** Reads them all. */
  public Map<String, NDArray> loadAll() {
    Map<String, NDArray> arrays = new LinkedHashMap<>();
    for (String name : names) {
      arrays.put(name, load(name));
    }
    return arrays;
  }

  /**
   * A read-only array. If it is mappable it lies on the file's own pages, and the file must then not be written in
   * place. Otherwise it is a copy.
   */
  public NDArray map(String name) {
    return get(name, true);
  }

  /** True in a safetensors file whose writer aligned the array for its dtype. */
  public boolean isMappable(String name) {
    try {
      return Native.isMappable(handle, Native.encode(name, "name"));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Closing again does nothing. */
  @Override
  public void close() {
    cleanable.clean();
  }

  private NDArray get(String name, boolean mapped) {
    byte[] encoded = Native.encode(name, "name");
    try {
      return NDArray.adopt(Garbage.allocate(() -> Native.loadNamed(handle, encoded, mapped)));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private List<String> texts(boolean ofMetadata) {
    try {
      return Arrays.stream(Native.archiveTexts(handle, ofMetadata)).map(Native::decode).toList();
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}

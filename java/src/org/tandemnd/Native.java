package org.tandemnd;

import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/** The C interface, as native/jni gives it. A handle's owner must stay reachable until the call returns. */
final class Native {
  static {
    Libraries.load();
  }

  // The flags of wrapped memory.
  static final int READ_ONLY = 1;
  static final int IMMUTABLE = 2;
  static final int CURRENT_ON_DEVICE = 4;

  private Native() {}

  static byte[] encode(String text, String name) {
    if (Require.nonNull(text, name).indexOf('\0') >= 0) {
      throw new TandemException.BadInput(name + " contains a zero character");
    }
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw new TandemException.BadInput(name + " contains half of a surrogate pair");
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static byte[] encode(Path path) {
    if (Require.nonNull(path, "path").getFileSystem() != FileSystems.getDefault()) {
      throw new TandemException.FileError(path.toUri() + " is not a file of the operating system");
    }
    // A URI has the bytes of the name, which a String loses where the locale cannot decode them.
    String escaped = path.toUri().getRawPath().replace("+", "%2B");
    return URLDecoder.decode(escaped, StandardCharsets.ISO_8859_1).getBytes(StandardCharsets.ISO_8859_1);
  }

  static String decode(byte[] text) {
    return new String(text, StandardCharsets.UTF_8);
  }

  static native long create(long[] shapeInfo);
  static native long wrap(ByteBuffer buffer, long[] shapeInfo, int flags);
  static native long view(long base, long[] shapeInfo);
  static native long scalar(long value);
  static native long scalar(double value);
  static native long scalar(double real, double imag);
  static native long retain(long array);
  static native void release(long array);
  static native long[] shapeInfo(long array);
  static native long bufferBytes(long array);
  static native boolean isReadOnly(long array);
  static native boolean isWeak(long array);
  static native ByteBuffer map(long array, int bytes, boolean willWrite);
  static native void write(long array, Object elements, long bytes);
  static native void read(long array, int type, Object elements, long bytes, long cpu);
  static native double getDouble(long array, long[] indices);
  static native float getFloat(long array, long[] indices);
  static native long getLong(long array, long[] indices);
  static native int getInt(long array, long[] indices);
  static native void set(long array, long[] indices, double value);
  static native void set(long array, long[] indices, long value);
  static native long index(long array, byte[] key, long[] arrays, long context);
  static native void indexPut(long array, byte[] key, long[] arrays, long values, boolean adds, long context);
  static native void setPrintOptions(long precision, long threshold, long edgeItems, long lineWidth, boolean suppress);
  static native byte[] toText(long array);
  static native void sync(long array, long context);

  static native long load(int format, byte[] path, byte[] bytes);
  static native long save(int format, byte[] path, byte[][] names, long[] arrays, byte[][] metadata);
  static native long openArchive(int format, byte[] path, byte[] bytes);
  static native boolean isMappable(long archive, byte[] name);
  static native byte[][] archiveTexts(long archive, boolean ofMetadata);
  static native long loadNamed(long archive, byte[] name, boolean mapped);
  static native void closeArchive(long archive);
  static native byte[][] loadCsv(byte[] path, byte[] bytes, byte[][] columns, long[] numbers);
  static native long saveCsv(byte[] path, long values, byte[][] names);

  static native long findOp(byte[] name);
  static native int outputCount(long op);
  static native long call(long op, int inputCount, long x, long y, long z, long out, long context);
  static native void execute(long op, long[] inputs, long[] outputs, double[] t, long[] i, boolean[] b, int[] d,
      byte[][] s, byte[] names, int[] layout, long context);
  static native long[] outputShapes(long op, long[] inputs, double[] t, long[] i, boolean[] b, int[] d, byte[][] s,
      byte[] names, int[] layout, long context);
  static native byte[] opList();
  static native void loadPlugin(byte[] path);

  static native long openTape();
  static native void watch(long tape, long array);
  static native void gradient(long tape, long target, long seed, long[] arrays, long context);
  static native void closeTape(long tape);
  static native void pauseTapes(boolean pauses);

  static native long compile();
  static native long[] callCompiled(long compiled, Object callback, long[] arguments, long context);
  static native byte[] explain(long compiled);
  static native void closeCompiled(long compiled);
  static native long[] transform(
      int kind, Object callback, long[] arrays, int carried, long length, boolean reverse, long context);
  static native void atEachCall(Object callback, long[] arrays, int firstWritten, long context);
  static native long counterAtEachCall(Object callback);
  static native void forbidReplay(byte[] reason);

  static native void registerOp(
      byte[] name, int inputs, int outputs, boolean hasShape, boolean hasGradient, Object callbacks);
  static native void setFailure(int status, byte[] message);

  static native long wrapPair(
      ByteBuffer host, long device, long bytes, long context, long[] shapeInfo, int flags, Runnable loan);
  static native void prepareOrRegister(boolean registers, long[] writes, long[] reads, long context);
  static native long address(long array, long context, boolean ofShapeInfo);
  static native long stream(long context);
  static native long toDlpack(long array, long consumer);
  static native long fromDlpack(long tensor);
  static native void setAllocator(boolean ofDevices, Object allocator);

  static native long openProfile();
  static native void stopProfile(long profile);
  static native void closeProfile(long profile);
  static native Object[] profileRows(long profile);
  static native byte[] profileText(long profile);
  static native void saveTrace(long profile, byte[] path);
  static native long openNanCheck();
  static native void closeNanCheck(long check);

  static native int deviceCount();
  static native int defaultDevice();
  static native long context(int device);
  static native byte[] deviceName(int device);
  static native long deviceMemory(int device, boolean onlyFree);
  static native void synchronize(long context);
  static native long newStream(int device);
  static native long[] memoryStats(int device);
  static native void resetPeakMemory(int device);
  static native void releaseCachedMemory(int device);
  static native void synchronizeDevice(int device);
  static native void setThreads(int threads);
  static native int threads();
  static native long counter(byte[] name);
}

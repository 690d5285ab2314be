package org.tandemnd;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A call of any op by its name, plug-ins' ops included. Each method adds to what has been given. A builder can be run
 * many times, by one thread at a time. Arguments by position come before those by name.
 *
 * <pre>{@code NDArray sums = Op.named("reduce_sum").inputs(x).arg("axes", 0).execute()[0];}</pre>
 */
public final class Op {
  private static final Map<String, Long> BUILT_INS = new ConcurrentHashMap<>();
  private static final NDArray[] NO_ARRAYS = {};
  // The kinds of a named argument, as in the C interface.
  private static final int DOUBLE = 1;
  private static final int INT = 2;
  private static final int BOOL = 3;
  private static final int DTYPE = 4;
  private static final int STRING = 5;

  private final long op;
  private NDArray[] inputs = NO_ARRAYS;
  private NDArray[] outputs = NO_ARRAYS;
  private Device device;
  // Null until there are any.
  private double[] tArgs;
  private long[] iArgs;
  private boolean[] bArgs;
  private int[] dArgs;
  private byte[][] sArgs;
  // The values of named arguments follow the others in those arrays. Each name ends in a zero, and has a kind and a
  // count.
  private byte[] names;
  private int[] layout;

  Op(long op) {
    this.op = op;
  }

  /**
   * Starts a call of the op with this name or alias. A plug-in's op is found before a built-in of the same name, unless
   * the name has the prefix {@code tandem.}, as in {@code tandem.exp}.
   */
  public static Op named(String name) {
    return new Op(Native.findOp(Native.encode(Require.nonNull(name, "name"), "name")));
  }

  /** Starts a call of a built-in op, whatever plug-ins are loaded. */
  static Op builtIn(String name) {
    return new Op(BUILT_INS.computeIfAbsent(name, Op::findBuiltIn));
  }

  static long findBuiltIn(String name) {
    return named("tandem." + name).op;
  }

  /** Adds inputs. */
  public Op inputs(NDArray... arrays) {
    NDArray[] all = joined(inputs, arrays, "inputs");
    for (int i = inputs.length; i < all.length; i++) {
      if (all[i] == null) {
        throw new TandemException.BadInput("input " + i + " is null");
      }
    }
    inputs = all;
    return this;
  }

  /** Adds arrays that take the results. A null gets a new array, as do all outputs if none is given. */
  public Op outputs(@Nullable NDArray... arrays) {
    outputs = joined(outputs, arrays, "outputs");
    return this;
  }

  /** Adds floating-point arguments. */
  public Op tArgs(double... values) {
    requireNoneNamed();
    tArgs = joined(tArgs, values, "tArgs");
    return this;
  }

  /** Adds integer arguments. */
  public Op iArgs(long... values) {
    requireNoneNamed();
    iArgs = joined(iArgs, values, "iArgs");
    return this;
  }

  /** Adds boolean arguments. */
  public Op bArgs(boolean... values) {
    requireNoneNamed();
    bArgs = joined(bArgs, values, "bArgs");
    return this;
  }

  /** Adds dtype arguments. */
  public Op dArgs(DataType... types) {
    requireNoneNamed();
    for (DataType type : Require.nonNull(types, "dArgs")) {
      dArgs = joined(dArgs, new int[] {Require.nonNull(type, "a dtype").code}, "dArgs");
    }
    return this;
  }

  /** Adds text arguments. */
  public Op sArgs(String... texts) {
    requireNoneNamed();
    for (String text : Require.nonNull(texts, "sArgs")) {
      sArgs = joined(sArgs, new byte[][] {Native.encode(text, "an sArg")}, "sArgs");
    }
    return this;
  }

  /** Gives an integer argument by name, or a list of them. An integer may stand for a floating-point one. */
  public Op arg(String name, long... values) {
    long[] all = joined(iArgs, values, name);
    addName(name, INT, values.length);
    iArgs = all;
    return this;
  }

  /** Gives a floating-point argument by name, or a list of them. */
  public Op arg(String name, double... values) {
    double[] all = joined(tArgs, values, name);
    addName(name, DOUBLE, values.length);
    tArgs = all;
    return this;
  }

  /** Gives a boolean argument by name. */
  public Op arg(String name, boolean value) {
    addName(name, BOOL, 1);
    bArgs = joined(bArgs, new boolean[] {value}, name);
    return this;
  }

  /** Gives a dtype argument by name. */
  public Op arg(String name, DataType type) {
    int[] code = {Require.nonNull(type, "a dtype").code};
    addName(name, DTYPE, 1);
    dArgs = joined(dArgs, code, name);
    return this;
  }

  /** Gives a text argument by name. */
  public Op arg(String name, String text) {
    byte[][] encoded = {Native.encode(text, "an sArg")};
    addName(name, STRING, 1);
    sArgs = joined(sArgs, encoded, name);
    return this;
  }

  private void addName(String name, int kind, int count) {
    byte[] encoded = Native.encode(name, "an argument's name");
    int start = names == null ? 0 : names.length;
    names = names == null ? new byte[encoded.length + 1] : Arrays.copyOf(names, start + encoded.length + 1);
    System.arraycopy(encoded, 0, names, start, encoded.length);
    layout = joined(layout, new int[] {kind, count}, name);
  }

  private void requireNoneNamed() {
    if (names != null) {
      throw new TandemException.BadArguments("an argument by position cannot follow one by name");
    }
  }

  /** Runs the call on this device, and not on the thread's current one. */
  public Op device(Device chosen) {
    device = Require.nonNull(chosen, "device");
    return this;
  }

  /** Returns the shapes and dtypes of the outputs, without computing them. */
  public List<ShapeInfo> outputShapes() {
    long[] words;
    try {
      words = Native.outputShapes(
          op, handlesOf(inputs), tArgs, iArgs, bArgs, dArgs, sArgs, names, layout, context(ThreadState.get()));
    } finally {
      Reference.reachabilityFence(this);
    }
    List<ShapeInfo> shapes = new ArrayList<>();
    for (int at = 0; at < words.length; at += ShapeInfo.wordCount(words[at])) {
      shapes.add(new ShapeInfo(Arrays.copyOfRange(words, at, at + ShapeInfo.wordCount(words[at]))));
    }
    return shapes;
  }

  /** Runs the op and returns its outputs. A refused call writes nothing. */
  public NDArray[] execute() {
    ThreadState thread = ThreadState.get();
    int count = outputs.length > 0 ? outputs.length : Native.outputCount(op);
    NDArray[] results = Arrays.copyOf(outputs, count >= 0 ? count : outputShapes().size());
    long[] handles = handlesOf(results);
    try {
      run(thread, handles);
    } catch (TandemException.OutOfMemory e) {
      collectForRetry(e, outputs.length > 0);
      run(thread, handles);
    }
    for (int i = 0; i < results.length; i++) {
      if (results[i] == null) {
        results[i] = new NDArray(thread, handles[i]);
      }
    }
    return results;
  }

  /** Runs an op with up to three inputs, no arguments and one output, which is new if `out` is null. */
  static NDArray call(long op, NDArray out, int inputCount, NDArray x, NDArray y, NDArray z) {
    ThreadState thread = ThreadState.get();
    long result;
    try {
      result = Native.call(op, inputCount, handleOf(x), handleOf(y), handleOf(z), handleOf(out), thread.context());
    } catch (TandemException.OutOfMemory e) {
      collectForRetry(e, out != null);
      result = Native.call(op, inputCount, handleOf(x), handleOf(y), handleOf(z), 0, thread.context());
    } finally {
      Reference.reachabilityFence(x);
      Reference.reachabilityFence(y);
      Reference.reachabilityFence(z);
      Reference.reachabilityFence(out);
    }
    return out != null ? out : new NDArray(thread, result);
  }

  /** A call into the caller's arrays is not repeated, as it may have written some of them. */
  private static void collectForRetry(TandemException.OutOfMemory failure, boolean hasOutputs) {
    Garbage.collect(true);
    if (hasOutputs) {
      throw failure;
    }
  }

  private void run(ThreadState thread, long[] handles) {
    try {
      Native.execute(op, handlesOf(inputs), handles, tArgs, iArgs, bArgs, dArgs, sArgs, names, layout, context(thread));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private long context(ThreadState thread) {
    return device != null ? device.context : thread.context();
  }

  private static long handleOf(NDArray array) {
    return array == null ? 0 : array.handle;
  }

  private static long[] handlesOf(NDArray[] arrays) {
    long[] handles = new long[arrays.length];
    for (int i = 0; i < handles.length; i++) {
      handles[i] = handleOf(arrays[i]);
    }
    return handles;
  }

  /** A new array of the elements of two arrays of any one type, of which the first may be null. */
  @SuppressWarnings("unchecked")
  private static <T> T joined(T first, T second, String name) {
    int before = first == null ? 0 : Array.getLength(first);
    int added = Array.getLength(Require.nonNull(second, name));
    T all = (T) Array.newInstance(second.getClass().getComponentType(), before + added);
    if (first != null) {
      System.arraycopy(first, 0, all, 0, before);
    }
    System.arraycopy(second, 0, all, before, added);
    return all;
  }
}

package org.tandemnd;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Defines an op in Java, for {@link Op#named}. Its functions run on the calling thread, in a {@link Scope} that closes
 * what they get and make. What one throws becomes the cause of the call's {@link TandemException}.
 *
 * <pre>{@code
 * CustomOp.composite("cube", 1, 1, call -> List.of(call.input(0).mul(call.input(0)).mul(call.input(0))))
 *     .gradient((call, dOuts) -> List.of(Ops.square(call.input(0)).mul(3).mul(dOuts.get(0))))
 *     .register();
 * }</pre>
 */
public final class CustomOp {
  // The steps, as the JNI library numbers them.
  private static final int SHAPE = 0;
  private static final int COMPUTE = 1;
  private static final int MAX_SHAPE_INFO_WORDS = 68;

  private final String name;
  private final int inputCount;
  private final int outputCount;
  private final Function<Call, List<Output>> shape;
  private final Function<Call, List<NDArray>> compute;
  private final BiFunction<Call, List<NDArray>, List<NDArray>> gradient;

  private CustomOp(String name, int inputCount, int outputCount, Function<Call, List<Output>> shape,
      Function<Call, List<NDArray>> compute, BiFunction<Call, List<NDArray>, List<NDArray>> gradient) {
    this.name = name;
    this.inputCount = inputCount;
    this.outputCount = outputCount;
    this.shape = shape;
    this.compute = compute;
    this.gradient = gradient;
  }

  /** An op whose function returns its outputs. Without a gradient, a tape differentiates the ops that it calls. */
  public static CustomOp composite(
      String name, int inputCount, int outputCount, Function<Call, List<NDArray>> compute) {
    return new CustomOp(name, inputCount, outputCount, null, Require.nonNull(compute, "compute"), null);
  }

  /**
   * An op whose kernel writes outputs that Tandem or the caller gives, with ops or in an {@link Embedding.Use}. The
   * shape function sees the inputs' shapes and dtypes, but no values.
   */
  public static CustomOp kernel(
      String name, int inputCount, int outputCount, Function<Call, List<Output>> shape, Consumer<Call> kernel) {
    Require.nonNull(kernel, "kernel");
    return new CustomOp(name, inputCount, outputCount, Require.nonNull(shape, "shape"), call -> {
      kernel.accept(call);
      return List.of();
    }, null);
  }

  /**
   * Returns this op with a gradient rule. That gets the gradient of each output, and returns one for each input, which
   * may be null unless the call {@linkplain Call#needsGradient needs} it.
   */
  public CustomOp gradient(BiFunction<Call, List<NDArray>, List<@Nullable NDArray>> rule) {
    return new CustomOp(name, inputCount, outputCount, shape, compute, Require.nonNull(rule, "rule"));
  }

  /** Registers the op for the life of the process. */
  public void register() {
    Native.registerOp(Native.encode(name, "name"), inputCount, outputCount, shape != null, gradient != null, this);
  }

  /** What a shape function declares. */
  public record Output(DataType type, long... shape) {}

  /** One call of the op. Its arguments are those that the caller gave by position. */
  public static final class Call {
    private final List<NDArray> inputs;
    private final List<NDArray> outputs;
    private final List<NDArray> outputGradients;
    private final long[][] integers;
    private final double[] doubles;
    private final byte[][] texts;

    private Call(long[][] integers, double[] doubles, byte[][] texts) {
      inputs = arraysOf(integers[0]);
      outputs = arraysOf(integers[1]);
      outputGradients = arraysOf(integers[2]);
      this.integers = integers;
      this.doubles = doubles;
      this.texts = texts;
    }

    private static List<NDArray> arraysOf(long[] lent) {
      return List.of(Callback.borrowed(lent));
    }

    /** An input, which may have any strides. */
    public NDArray input(int index) {
      return inputs.get(index);
    }

    /** The array that a kernel writes, or for a gradient rule the op's result. */
    public NDArray output(int index) {
      return outputs.get(index);
    }

    /** In a gradient rule, whether the gradient of this input is wanted. */
    public boolean needsGradient(int input) {
      return integers[3][input] != 0;
    }

    /** The floating-point arguments. */
    public double[] tArgs() {
      return doubles;
    }

    /** The integer arguments. */
    public long[] iArgs() {
      return integers[4];
    }

    /** The boolean arguments. */
    public List<Boolean> bArgs() {
      return Arrays.stream(integers[5]).mapToObj(value -> value != 0).toList();
    }

    /** The dtype arguments. */
    public List<DataType> dArgs() {
      return Arrays.stream(integers[6])
          .mapToObj(code -> Arrays.stream(DataType.values()).filter(type -> type.code == code).findAny().orElseThrow())
          .toList();
    }

    /** The text arguments. */
    public List<String> sArgs() {
      return Arrays.stream(texts).map(Native::decode).toList();
    }
  }

  /** Called by the JNI library. It returns a status, and then new handles or the words of shapeInfos. */
  private long[] run(int step, long[][] integers, double[] doubles, byte[][] texts) {
    return Callback.guarded(() -> {
      Call call = new Call(integers, doubles, texts);
      if (step == SHAPE) {
        return wordsOf(counted(shape.apply(call), outputCount));
      }
      List<NDArray> results = step == COMPUTE ? counted(compute.apply(call), shape == null ? outputCount : 0)
                                              : counted(gradient.apply(call, call.outputGradients), inputCount);
      return Callback.newHandles(results.toArray(NDArray[] ::new));
    });
  }

  private static <T> List<T> counted(List<T> results, int wanted) {
    if (Require.nonNull(results, "the function's result").size() != wanted) {
      throw new TandemException.BadArguments("the function returned " + results.size() + " results, and not " + wanted);
    }
    return results;
  }

  private static long[] wordsOf(List<Output> outputs) {
    long[] all = new long[outputs.size() * MAX_SHAPE_INFO_WORDS];
    for (int i = 0; i < outputs.size(); i++) {
      long[] words = ShapeInfo.dense(outputs.get(i).type(), outputs.get(i).shape()).words;
      System.arraycopy(words, 0, all, i * MAX_SHAPE_INFO_WORDS, words.length);
    }
    return all;
  }
}

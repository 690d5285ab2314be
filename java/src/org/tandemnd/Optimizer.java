package org.tandemnd;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Updates named parameters in place from their gradients, and holds the state that its method keeps for each. Closing
 * it frees that state, and leaves the parameters open. One thread may use it at a time.
 *
 * <pre>{@code
 * try (Optimizer adam = new Optimizer(Optimizer.Method.ADAM, weights).set("learningRate", 0.01)) {
 *   adam.step(tape.gradients(loss, adam.parameters()));
 * }
 * }</pre>
 */
public final class Optimizer implements AutoCloseable {
  /** The rules are PyTorch's. Each is the op of its name, such as {@link Ops#adamUpdate}. */
  public enum Method {
    SGD("velocity"),
    ADAM("mean", "meanSquare"),
    ADAMW("mean", "meanSquare"),
    RMSPROP("meanSquare"),
    ADAGRAD("sumOfSquares");

    private final List<String> states;

    Method(String... states) {
      this.states = List.of(states);
    }
  }

  private static final String PREFIX = "optimizer.";
  private static final String STEPS = PREFIX + "steps";

  private final Method method;
  // For each parameter: itself, and then its states.
  private final Map<String, NDArray[]> arrays = new LinkedHashMap<>();
  private Map<String, UnaryOperator<Op>> settings = Map.of();
  private long steps;

  /** Takes the parameters in the order of the map. They must be of floats, and be distinct arrays. */
  public Optimizer(Method method, Map<String, NDArray> parameters) {
    this.method = Require.nonNull(method, "method");
    Callback.forbidReplay("it makes an Optimizer");
    Require.nonNull(parameters, "parameters").forEach((name, parameter) -> {
      if (!isFloat(Require.nonNull(parameter, "parameter")) || parameter.isReadOnly()) {
        throw new TandemException.BadInput("parameter '" + name + "' must be of floats, and not read-only");
      }
      if (name.startsWith(PREFIX) || arrays.values().stream().anyMatch(own -> own[0] == parameter)) {
        throw new TandemException.BadInput(
            "parameter '" + name + "' is there twice, or its name starts with " + PREFIX);
      }
      NDArray[] own = new NDArray[1 + method.states.size()];
      DataType type = parameter.dataType() == DataType.FLOAT64 ? DataType.FLOAT64 : DataType.FLOAT32;
      Arrays.setAll(own, n -> n == 0 ? parameter : NDArray.zeros(type, parameter.shape()).detach());
      arrays.put(name, own);
    });
  }

  /** Sets an argument of the method's op, such as "learningRate", for the steps to come. It returns this optimizer. */
  public Optimizer set(String name, double value) {
    return with(name, op -> op.arg(name, value));
  }

  /** The same for one that is true or false, such as "nesterov". */
  public Optimizer set(String name, boolean value) {
    return with(name, op -> op.arg(name, value));
  }

  /** The parameters in their order, for a tape to watch. */
  public NDArray[] parameters() {
    return arrays.values().stream().map(own -> own[0]).toArray(NDArray[] ::new);
  }

  /** How many steps it has taken. */
  public long steps() {
    Callback.forbidReplay("it reads an Optimizer's count of steps");
    return steps;
  }

  /** Takes a step from a gradient for each parameter. If one does not suit its parameter, nothing changes. */
  public void step(NDArray... gradients) {
    List<String> names = new ArrayList<>(arrays.keySet());
    if (Require.nonNull(gradients, "gradients").length != names.size()) {
      throw new TandemException.BadInput(
          "the optimizer has " + names.size() + " parameters, but got " + gradients.length + " gradients");
    }
    for (int i = 0; i < gradients.length; i++) {
      NDArray parameter = arrays.get(names.get(i))[0];
      if (!isFloat(Require.nonNull(gradients[i], "gradient")) || !gradients[i].equalShapes(parameter)) {
        throw new TandemException.BadInput("the gradient of '" + names.get(i) + "' must be of floats and have shape "
            + Arrays.toString(parameter.shape()));
      }
    }
    NDArray[] all = Stream.concat(Arrays.stream(gradients), arrays.values().stream().flatMap(Arrays::stream))
                        .toArray(NDArray[] ::new);
    if (!Callback.mayBeTracing()) {
      takeStep(all);
      return;
    }
    Callback step = new Callback(lent -> {
      takeStep(Callback.borrowed(lent));
      return new long[0];
    });
    Callback.callWith(all, handles -> {
      Native.atEachCall(step, handles, gradients.length, ThreadState.get().context());
      return new long[0];
    });
  }

  // It takes the gradients, and then each parameter with its states.
  private void takeStep(NDArray[] all) {
    int each = 1 + method.states.size();
    for (int i = 0, first = arrays.size(); i < arrays.size(); i++, first += each) {
      NDArray[] own = Arrays.copyOfRange(all, first, first + each);
      update(settings).inputs(own[0], all[i]).inputs(Arrays.copyOfRange(own, 1, each)).outputs(own).execute();
    }
    steps++;
  }

  /**
   * A checkpoint: the parameters under their own names, and the states and the count of steps under names that start
   * with "optimizer.". C++ and Python use the same names. Only the count is a new array.
   */
  public Map<String, NDArray> state() {
    Map<String, NDArray> all = new LinkedHashMap<>();
    arrays.forEach((name, own) -> {
      for (int n = 0; n < own.length; n++) {
        all.put(n == 0 ? name : PREFIX + name + "." + method.states.get(n - 1), own[n]);
      }
    });
    all.put(STEPS, NDArray.of(new long[] {steps()}).reshape());
    return all;
  }

  /**
   * Copies such a checkpoint, which may hold other arrays too. If one is missing or does not match, nothing changes.
   */
  @SuppressWarnings("try")
  public void restore(Map<String, NDArray> checkpoint) {
    try (Scope scope = new Scope()) {
      Map<String, NDArray> own = state();
      own.forEach((name, array) -> {
        NDArray saved = Require.nonNull(checkpoint, "checkpoint").get(name);
        if (saved == null || !saved.equalShapes(array) || saved.dataType() != array.dataType()) {
          throw new TandemException.BadInput("the checkpoint has no array '" + name + "' of " + array.dataType()
              + " with shape " + Arrays.toString(array.shape()));
        }
      });
      long count = checkpoint.get(STEPS).getLong();
      if (count < 0) {
        throw new TandemException.BadInput("the checkpoint's count of steps is " + count);
      }
      own.forEach((name, array) -> array.assign(checkpoint.get(name)));
      steps = count;
    }
  }

  /** Writes {@link #state} as a safetensors file. */
  @SuppressWarnings("try")
  public void save(Path path) {
    try (Scope scope = new Scope()) {
      Archive.saveSafetensors(path, state(), Map.of());
    }
  }

  /** Restores the checkpoint in such a file. */
  @SuppressWarnings("try")
  public void load(Path path) {
    try (Scope scope = new Scope(); Archive archive = Archive.openSafetensors(path)) {
      restore(archive.loadAll());
    }
  }

  @Override
  public void close() {
    arrays.values().forEach(own -> Arrays.stream(own).skip(1).forEach(NDArray::close));
  }

  private static boolean isFloat(NDArray array) {
    return array.dataType().name().contains("FLOAT");
  }

  private Op update(Map<String, UnaryOperator<Op>> given) {
    Op op = Op.named("tandem." + method.name().toLowerCase(Locale.ROOT) + "_update");
    given.values().forEach(setting -> setting.apply(op));
    return method == Method.ADAM || method == Method.ADAMW ? op.arg("step", steps + 1) : op;
  }

  // Inferring the shapes of a step checks the settings.
  private Optimizer with(String name, UnaryOperator<Op> setting) {
    Callback.forbidReplay("it changes an Optimizer's setting");
    Map<String, UnaryOperator<Op>> changed = new LinkedHashMap<>(settings);
    changed.put(name, setting);
    try (NDArray empty = NDArray.zeros(DataType.FLOAT32, 0)) {
      NDArray[] inputs = new NDArray[2 + method.states.size()];
      Arrays.fill(inputs, empty);
      update(changed).inputs(inputs).outputShapes();
    }
    settings = changed;
    return this;
  }
}

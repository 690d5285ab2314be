import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.tandemnd.Compiled;
import org.tandemnd.DataType;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Optimizer;
import org.tandemnd.Scope;
import org.tandemnd.TandemException;
import org.tandemnd.Tape;

/**
 * Trains a small convolutional network on square grey images, such as handwritten digits, and tests it on a fifth of
 * them that it has not seen. It saves a checkpoint after each epoch, and carries on from one that it finds. Run it with
 * {@code java -cp build/release/tandem.jar examples/java/Digits.java IMAGES.npy LABELS.npy CHECKPOINT.safetensors
 * [EPOCHS]}.
 */
@SuppressWarnings("try")
public final class Digits {
  private static final long SEED = 1;
  private static final long BATCH = 32;
  private static final long[] STRIDE = {1};

  private Digits() {}

  /** Dropout is only for training, which has a generator for it. */
  static NDArray logits(NDArray[] w, NDArray images, Generator random) {
    NDArray x = Ops.relu(Ops.conv2d(images, w[0], w[1], STRIDE, 1));
    x = Ops.maxPool2d(Ops.relu(Ops.conv2d(x, w[2], w[3], STRIDE, 1)), 2);
    x = x.reshape(x.size(0), -1);
    return Ops.linear(random == null ? x : Ops.dropout(x, random.seed(), random.next(), 0.3), w[4], w[5]);
  }

  static Map<String, NDArray> initialWeights(long side, long classes) {
    Generator random = new Generator(SEED);
    Map<String, NDArray> all = new LinkedHashMap<>();
    long features = 32 * (side / 2) * (side / 2);
    addLayer(all, random, "first", 9, 16, 1, 3, 3);
    addLayer(all, random, "second", 144, 32, 16, 3, 3);
    addLayer(all, random, "last", features, classes, features);
    return all;
  }

  static void addLayer(Map<String, NDArray> all, Generator random, String name, long inputs, long... shape) {
    NDArray deviation = NDArray.scalar(Math.sqrt(2.0 / inputs));
    all.put(name + ".weight", Ops.randomNormal(NDArray.scalar(0), deviation, random.seed(), random.next(), shape));
    all.put(name + ".bias", NDArray.zeros(DataType.FLOAT32, shape[0]));
  }

  static void train(NDArray images, NDArray labels, Path checkpoint, int epochs) {
    NDArray order = Ops.randomPermutation(SEED + 1, 0, labels.length());
    NDArray unseen = order.get(":" + labels.length() / 5);
    NDArray training = order.get(labels.length() / 5 + ":");
    long batches = training.length() / BATCH;
    try (Optimizer adam =
             new Optimizer(Optimizer.Method.ADAM, initialWeights(images.size(2), labels.max().getLong() + 1))) {
      if (Files.exists(checkpoint)) {
        adam.load(checkpoint);
      }
      NDArray[] weights = adam.parameters();
      // Each draw and each rate follows from the count of steps, so a checkpoint needs nothing more.
      Generator random = new Generator(SEED + 3, adam.steps());
      Compiled learnFrom = Compiled.of(chosen -> {
        try (Tape tape = new Tape()) {
          tape.watch(weights);
          NDArray scores = logits(weights, images.get("?", chosen[0]), random);
          adam.step(tape.gradients(Ops.crossEntropy(scores, labels.get("?", chosen[0])), weights));
        }
        return new NDArray[0];
      });
      for (long epoch = adam.steps() / batches; epoch < epochs; epoch++) {
        NDArray shuffled = training.get("?", Ops.randomPermutation(SEED + 2, epoch, training.length()));
        adam.set("learningRate", 0.02 / (epoch + 4));
        for (long batch = 0; batch < batches; batch++) {
          try (NDArray chosen = shuffled.get(batch * BATCH + ":" + (batch + 1) * BATCH)) {
            learnFrom.call(chosen);
          }
        }
        adam.save(checkpoint);
        try (Scope test = new Scope()) {
          NDArray isRight = Ops.argmax(logits(weights, images.get("?", unseen), null), 1).eq(labels.get("?", unseen));
          System.out.printf(
              "epoch %d: %d of %d unseen images are right%n", epoch + 1, isRight.sum().getLong(), unseen.length());
        }
      }
    }
  }

  /** Takes the paths of the images, the labels and the checkpoint, and may take the number of epochs. */
  public static void main(String[] arguments) {
    try (Scope scope = new Scope()) {
      if (arguments.length != 3 && arguments.length != 4) {
        throw new IllegalArgumentException("usage: Digits IMAGES.npy LABELS.npy CHECKPOINT.safetensors [EPOCHS]");
      }
      NDArray pixels = NDArray.loadNpy(Path.of(arguments[0])).castTo(DataType.FLOAT32);
      NDArray labels = NDArray.loadNpy(Path.of(arguments[1]));
      long total = labels.length();
      long side = total < 2 * BATCH ? 0 : Math.round(Math.sqrt(pixels.length() / total));
      if (side < 2 || labels.rank() != 1 || pixels.size(0) != total || pixels.length() != total * side * side) {
        throw new IllegalArgumentException(
            "there must be at least 64 square images, and a vector with a label for each");
      }
      train(pixels.reshape(total, 1, side, side).div(pixels.max()), labels, Path.of(arguments[2]),
          arguments.length > 3 ? Integer.parseInt(arguments[3]) : 20);
    } catch (TandemException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}

import java.nio.file.Path;
import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.tandemnd.DataType;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Tape;
import org.tandemnd.spark.DistributedArray;

/**
 * The time for a step of logistic regression. Its arguments are a folder for the shards, and the way to run: with
 * "deserialised" or "resident" blocks, or with resident ones and a "compiled" loss.
 */
public final class SparkFit {
  private static final int ROWS = 1 << 15;
  private static final int COLUMNS = 64;
  private static final int SHARDS = 8;
  private static final int WARMING_STEPS = 60;
  private static final int TIMED_STEPS = 21;

  private SparkFit() {}

  /** Each row has been multiplied by its label, which is 1 or -1. */
  private static NDArray loss(NDArray rows, NDArray[] weights) {
    return Ops.softplus(rows.mmul(weights[0]).neg()).sum();
  }

  private static void fit(String name, DistributedArray rows, DistributedArray.Loss loss) {
    NDArray weights = NDArray.zeros(DataType.FLOAT64, COLUMNS);
    double[] seconds = new double[WARMING_STEPS + TIMED_STEPS];
    double meanLoss = 0;
    for (int step = 0; step < seconds.length; step++) {
      long start = System.nanoTime();
      try (Tape.ValueAndGrad at = rows.valueAndGrad(loss, weights)) {
        weights.subi(at.gradients()[0].divi(SHARDS * ROWS));
        meanLoss = at.value().getDouble() / (SHARDS * ROWS);
      }
      seconds[step] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds, WARMING_STEPS, seconds.length);
    System.out.printf("| %s | %.0f ms | %.12f |%n", name, 1e3 * seconds[WARMING_STEPS + TIMED_STEPS / 2], meanLoss);
  }

  /** Run it through {@code ./dev bench spark}, which gives each way new JVMs. */
  public static void main(String[] arguments) {
    Generator random = new Generator(1);
    for (int i = 0; i < SHARDS; i++) {
      random.normal(0.1, 1, DataType.FLOAT64, ROWS, COLUMNS).saveNpy(Path.of(arguments[0], i + ".npy"));
    }
    String way = arguments[1];
    // Tasks wait for the executor that has their block, as they do by default.
    SparkConf settings = new SparkConf().setAppName("Fit").set("spark.locality.wait", "3s");
    if (way.equals("deserialised")) {
      settings.set("spark.tandem.residentMemory", "0");
    }
    try (JavaSparkContext spark = new JavaSparkContext(settings)) {
      DistributedArray rows = DistributedArray.fromNpy(spark, arguments[0]).persist(StorageLevel.MEMORY_ONLY());
      fit(way, rows, way.equals("compiled") ? DistributedArray.compile(SparkFit::loss) : SparkFit::loss);
    }
  }
}

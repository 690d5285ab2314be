import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.spark.DistributedArray;

/** Time and the executors' peak memory, at some data and at ten times as much. Its argument is an empty folder. */
public final class SparkScaling {
  private static final int ROWS = 1 << 15;
  private static final int COLUMNS = 64;
  private static final int SHARDS = 20;

  private SparkScaling() {}

  private static long peakMegabytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024;
  }

  private static double[] measure(JavaSparkContext spark, String[] files) {
    DistributedArray logs = DistributedArray.fromNpy(spark, files).map(Ops::digamma);
    double[] seconds = new double[5];
    for (int round = 0; round < seconds.length; round++) {
      long start = System.nanoTime();
      logs.gram().close();
      seconds[round] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds);
    long peak = spark.parallelize(Collections.nCopies(32, 0), 32).map(unused -> peakMegabytes()).reduce(Math::max);
    System.out.printf("| %d MiB | %.2f s | %d MiB |%n", files.length * (8L * ROWS * COLUMNS >> 20), seconds[2], peak);
    return new double[] {seconds[2], peak};
  }

  /** Run it through {@code ./dev bench spark}. */
  public static void main(String[] arguments) {
    String[] files =
        IntStream.range(0, 10 * SHARDS).mapToObj(i -> arguments[0] + "/" + i + ".npy").toArray(String[] ::new);
    NDArray block = NDArray.ones(DataType.FLOAT64, ROWS, COLUMNS);
    for (String file : files) {
      block.addi(0.25).saveNpy(Path.of(file));
    }
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Scaling"))) {
      System.out.println("| data | the Gram matrix of its digamma | an executor's peak memory |\n|---|---|---|");
      // The JVMs compile Spark's code during the first jobs.
      for (int round = 0; round < 30; round++) {
        DistributedArray.fromNpy(spark, Arrays.copyOf(files, SHARDS)).map(Ops::digamma).gram().close();
      }
      double[] small = measure(spark, Arrays.copyOf(files, SHARDS));
      double[] large = measure(spark, files);
      System.out.printf("%nTen times the data takes %.1f times the time and %.2f times the memory.%n",
          large[0] / small[0], large[1] / small[1]);
    }
  }
}

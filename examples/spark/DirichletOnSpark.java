import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.tandemnd.DataType;
import org.tandemnd.Index;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.Tape;
import org.tandemnd.spark.DistributedArray;

/**
 * Fits a Dirichlet-multinomial distribution to .npy shards of counts by Newton's method, with a Spark job for each
 * step. Its arguments are the shards, or their folder.
 */
public final class DirichletOnSpark {
  private DirichletOnSpark() {}

  /** Without the multinomial coefficients, which do not depend on alpha. */
  static NDArray logLikelihood(NDArray counts, NDArray alpha) {
    return Ops.logPoch(alpha, counts).sum().sub(Ops.logPoch(alpha.sum(), counts.sum(1)).sum());
  }

  /** Two rows: the slopes, and the curvatures, of each category's terms and last of the totals'. */
  static NDArray derivatives(NDArray counts, NDArray alpha) {
    NDArray at = Ops.concat(alpha, alpha.sum().reshape(1));
    NDArray shifted = Ops.concat(new NDArray[] {counts, counts.sum(1).reshape(-1, 1)}, 1).add(at);
    NDArray one = NDArray.scalar(1);
    return Ops.stack(Ops.digamma(shifted).subi(Ops.digamma(at)).sum(0),
        Ops.polygamma(one, shifted).subi(Ops.polygamma(one, at)).sum(0));
  }

  /** For counts in which every category occurs. */
  @SuppressWarnings("try")
  static NDArray fit(DistributedArray counts) {
    NDArray mean = counts.mean();
    NDArray alpha = mean.div(mean.sum());
    for (int step = 0; step < 200; step++) {
      try (Scope temporaries = new Scope()) {
        NDArray sums = counts.reduce(block -> derivatives(block, alpha), NDArray::add);
        NDArray own = sums.get(Index.all(), Index.interval(0, -1));
        NDArray slope = own.getRow(0).sub(sums.getDouble(0, -1));
        // The Hessian is a diagonal plus a constant, which the Sherman-Morrison formula inverts.
        NDArray diagonal = own.getRow(1);
        double scale = diagonal.rdiv(1).sum().getDouble() - 1 / sums.getDouble(1, -1);
        NDArray newton = alpha.sub(slope.sub(slope.div(diagonal).sum().div(scale)).div(diagonal));
        // Far from the top it is not concave, and the fixed-point step is the one that is sure to climb.
        boolean isConcave = scale > 0 && newton.min().getDouble() > 0;
        NDArray next = isConcave ? newton : alpha.mul(own.getRow(0)).div(sums.getDouble(0, -1));
        double change = Ops.abs(next.div(alpha).sub(1)).max().getDouble();
        alpha.assign(next);
        if (change < 1e-11) {
          return alpha;
        }
      }
    }
    throw new IllegalArgumentException("the fit does not converge");
  }

  /** Run it with spark-submit. */
  @SuppressWarnings("try")
  public static void main(String[] paths) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Dirichlet fit"));
        Scope scope = new Scope()) {
      DistributedArray data = DistributedArray.fromNpy(spark, paths);
      // A category that never occurs has alpha = 0.
      NDArray totals = data.sum();
      NDArray occurring = Ops.nonzero(totals).getRow(0);
      DistributedArray counts = data.map(block -> Ops.gather(block, occurring, 1).castTo(DataType.FLOAT64))
                                    .persist(StorageLevel.MEMORY_AND_DISK());
      NDArray alpha = fit(counts);
      Tape.ValueAndGrad top = counts.valueAndGrad((block, at) -> logLikelihood(block, at[0]), alpha);
      System.out.println(
          "alpha:\n" + Ops.scatterUpd(NDArray.zeros(DataType.FLOAT64, totals.length()), occurring, alpha));
      System.out.printf("sum of alpha: %.8f%n", alpha.sum().getDouble());
      System.out.printf("log-likelihood: %.6f, steepest slope: %.0e%n", top.value().getDouble(),
          Ops.abs(top.gradients()[0]).max().getDouble());
    }
  }
}

import java.nio.file.Path;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.TandemException;
import org.tandemnd.Tape;

/**
 * Fits a Dirichlet-multinomial distribution to rows of counts by gradient steps, with no derivative written by hand.
 * Run it with {@code java -cp build/release/tandem.jar examples/java/DirichletByGradient.java [COUNTS.npy]}.
 */
public final class DirichletByGradient {
  private static final int[][] VOTES = {{9, 1, 0}, {2, 7, 1}, {5, 2, 3}, {1, 1, 8}, {6, 4, 0}, {3, 3, 4}};

  private DirichletByGradient() {}

  /** Without the multinomial coefficients, which do not depend on alpha. */
  static NDArray logLikelihood(NDArray counts, NDArray alpha) {
    NDArray sum = alpha.sum();
    NDArray gain = Ops.lgamma(counts.add(alpha)).sub(Ops.lgamma(alpha)).sum();
    return gain.sub(Ops.lgamma(counts.sum(1).add(sum)).sub(Ops.lgamma(sum)).sum());
  }

  /** Climbs in log(alpha), for counts in which every category occurs. */
  @SuppressWarnings("try")
  static NDArray fit(NDArray counts) {
    // The curvature along a category is about the number of rows that have it.
    NDArray rates = Ops.countNonzero(counts, 0).rdiv(0.3);
    NDArray position = Ops.log(counts.sum(0).div(counts.sum()).mul(counts.columns()));
    NDArray velocity = Ops.zerosAs(position);
    for (int step = 0; step < 10_000; step++) {
      try (Scope temporaries = new Scope()) {
        NDArray move = Tape.grad(x -> logLikelihood(counts, Ops.exp(x))).apply(position).muli(rates);
        position.addi(velocity.muli(0.8).addi(move));
        if (Ops.abs(move).max().getDouble() < 1e-12) {
          return temporaries.keep(Ops.exp(position));
        }
      }
    }
    throw new IllegalArgumentException("the fit does not converge");
  }

  /** Takes the path of a matrix of counts, or none. */
  @SuppressWarnings("try")
  public static void main(String[] arguments) {
    try (Scope scope = new Scope()) {
      NDArray data = arguments.length > 0 ? NDArray.loadNpy(Path.of(arguments[0])) : NDArray.of(VOTES);
      // A category that never occurs has alpha = 0.
      NDArray occurring = Ops.nonzero(data.sum(0)).getRow(0);
      NDArray counts = Ops.gather(data, occurring, 1).castTo(DataType.FLOAT64);
      NDArray alpha = fit(counts);
      System.out.println(
          "alpha:\n" + Ops.scatterUpd(NDArray.zeros(DataType.FLOAT64, data.columns()), occurring, alpha));
      System.out.printf("sum of alpha: %.8f%n", alpha.sum().getDouble());
      System.out.printf("log-likelihood: %.6f%n", logLikelihood(counts, alpha).getDouble());
    } catch (TandemException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}

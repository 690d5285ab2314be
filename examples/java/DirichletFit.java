import java.nio.file.Path;
import org.tandemnd.DataType;
import org.tandemnd.Device;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.TandemException;

/**
 * Fits a Dirichlet-multinomial distribution to rows of counts, by fixed-point iteration. Run it with {@code java -cp
 * build/release/tandem.jar examples/java/DirichletFit.java [COUNTS.npy]}.
 */
public final class DirichletFit {
  private static final int[][] VOTES = {{9, 1, 0}, {2, 7, 1}, {5, 2, 3}, {1, 1, 8}, {6, 4, 0}, {3, 3, 4}};

  private DirichletFit() {}

  /** The maximum-likelihood concentrations. */
  static NDArray fit(NDArray data) {
    try (Scope scope = new Scope()) {
      NDArray counts = data.castTo(DataType.FLOAT64);
      // A category that never occurs has alpha = 0, where digamma has a pole, so it is held at 1 and masked out.
      NDArray occurs = counts.sum(0).castTo(DataType.BOOL).castTo(DataType.FLOAT64);
      NDArray totals = counts.sum(1);
      NDArray alpha = NDArray.ones(DataType.FLOAT64, counts.columns());
      for (int step = 0; step < 10_000; step++) {
        if (improve(alpha, counts, totals, occurs) < 1e-11) {
          return scope.keep(alpha.mul(occurs));
        }
      }
      throw new IllegalArgumentException("the fit does not converge");
    }
  }

  /** Takes one step in place, and gives its size. */
  @SuppressWarnings("try")
  private static double improve(NDArray alpha, NDArray counts, NDArray totals, NDArray occurs) {
    try (Scope temporaries = new Scope()) {
      NDArray sum = alpha.mul(occurs).sum();
      NDArray gain = Ops.digamma(counts.add(alpha)).subi(Ops.digamma(alpha)).sum(0);
      NDArray cost = Ops.digamma(totals.add(sum)).subi(Ops.digamma(sum)).sum();
      NDArray ratio = gain.divi(cost).addi(occurs.rsub(1));
      alpha.muli(ratio);
      return Ops.abs(ratio.sub(1)).sum().getDouble();
    }
  }

  /** Takes the path of a matrix of counts, or none. */
  public static void main(String[] arguments) {
    try (NDArray counts = arguments.length > 0 ? NDArray.loadNpy(Path.of(arguments[0])) : NDArray.of(VOTES);
        NDArray alpha = fit(counts); NDArray sum = alpha.sum()) {
      System.out.println("counts: " + counts.shapeInfo() + ", on " + Device.current());
      System.out.println("alpha:\n" + alpha);
      System.out.printf("sum of alpha: %.6f%n", sum.getDouble());
    } catch (TandemException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}

package org.tandemnd;

/**
 * The methods of {@link NDArray} that arrange an op's arguments, or chain a few ops. Where ND4J's INDArray has the
 * name, they do as it does. A reduction with no axes is over all of them.
 */
public sealed interface DerivedOps extends ChainedOps permits NDArray {
  /** {@code this = -this}. Returns this. */
  default NDArray negi() {
    return Ops.negativeInto(self(), self());
  }

  /** The matrix product. */
  default NDArray mmul(NDArray other) {
    return Ops.matmul(self(), other);
  }

  /** Each element limited to low and then to high. */
  default NDArray clip(Number low, Number high) {
    return Ops.clip(self(), low, high);
  }

  /** The softmax along the last axis. */
  default NDArray softmax() {
    return Ops.softmax(self());
  }

  /** The running sums along an axis. */
  default NDArray cumsum(int axis) {
    return Ops.cumsum(self(), axis);
  }

  /** The running sums along an axis, in place. Returns this. */
  default NDArray cumsumi(int axis) {
    return Ops.cumsumInto(self(), self(), axis);
  }

  /** Each slice along the axis repeated. There is one count, or one for each slice. */
  default NDArray repeat(int axis, long... counts) {
    try (NDArray given = NDArray.of(counts)) {
      return Ops.repeat(self(), given, axis);
    }
  }

  /** The variance over the axes, with the count less 1 as divisor. */
  default NDArray var(long... axes) {
    return var(true, axes);
  }

  /** The variance over the axes. The divisor is the count, less 1 if biasCorrected. */
  default NDArray var(boolean biasCorrected, long... axes) {
    return Ops.reduceVariance(self(), axes, false, biasCorrected);
  }

  /** {@link #var(long...)} over all the elements. */
  default Number varNumber() {
    return Transfers.takeNumber(var());
  }

  /** The standard deviation over the axes, with the count less 1 as divisor. */
  default NDArray std(long... axes) {
    return std(true, axes);
  }

  /** The standard deviation over the axes. The divisor is the count, less 1 if biasCorrected. */
  default NDArray std(boolean biasCorrected, long... axes) {
    return Ops.reduceStdev(self(), axes, false, biasCorrected);
  }

  /** {@link #std(long...)} over all the elements. */
  default Number stdNumber() {
    return Transfers.takeNumber(std());
  }

  /** The greatest absolute value over the axes. */
  default NDArray amax(long... axes) {
    try (NDArray sizes = abs()) {
      return sizes.max(axes);
    }
  }

  /** {@link #amax} over all the elements. */
  default Number amaxNumber() {
    return Transfers.takeNumber(amax());
  }

  /** The least absolute value over the axes. */
  default NDArray amin(long... axes) {
    try (NDArray sizes = abs()) {
      return sizes.min(axes);
    }
  }

  /** {@link #amin} over all the elements. */
  default Number aminNumber() {
    return Transfers.takeNumber(amin());
  }

  /** The mean absolute value over the axes. */
  default NDArray amean(long... axes) {
    try (NDArray sizes = abs()) {
      return sizes.mean(axes);
    }
  }

  /** {@link #amean} over all the elements. */
  default Number ameanNumber() {
    return Transfers.takeNumber(amean());
  }

  /** The maximum norm over the axes, which is {@link #amax}. */
  default NDArray normmax(long... axes) {
    return amax(axes);
  }

  /** {@link #normmax} over all the elements. */
  default Number normmaxNumber() {
    return amaxNumber();
  }

  /** Whether no element is zero. */
  default boolean all() {
    return Transfers.takeNumber(Ops.all(self())).intValue() != 0;
  }

  /** Whether some element is not zero. */
  default boolean any() {
    return Transfers.takeNumber(Ops.any(self())).intValue() != 0;
  }

  /** Whether every element is zero. */
  default boolean none() {
    return !any();
  }

  /** The sum of the absolute differences from the other array. */
  default double distance1(NDArray other) {
    try (NDArray gaps = gapsFrom(other)) {
      return gaps.norm1Number().doubleValue();
    }
  }

  /** The Euclidean distance from the other array. */
  default double distance2(NDArray other) {
    try (NDArray gaps = gapsFrom(other)) {
      return gaps.norm2Number().doubleValue();
    }
  }

  /** The sum of the squared differences from the other array. */
  default double squaredDistance(NDArray other) {
    try (NDArray gaps = gapsFrom(other)) {
      return gaps.muli(gaps).sumNumber().doubleValue();
    }
  }

  /**
   * Whether the shapes and dtypes are the same, and the elements differ by at most eps, or that fraction of the
   * larger.
   */
  default boolean equalsWithEps(NDArray other, double eps) {
    if (!self().equalShapes(other) || self().dataType() != other.dataType()) {
      return false;
    }
    if (!self().dataType().isFloat() && !self().dataType().isComplex()) {
      return Transfers.takeNumber(Ops.arrayEqual(self(), other)).intValue() != 0;
    }
    try (NDArray near = Ops.isclose(self(), other, 0, eps); NDArray byOther = Ops.isclose(self(), other, eps, 0);
        NDArray byThis = Ops.isclose(other, self(), eps, 0)) {
      return near.addi(byOther).addi(byThis).all();
    }
  }

  private NDArray gapsFrom(NDArray other) {
    if (Require.nonNull(other, "other").length() != self().length()) {
      throw new TandemException.BadShape(self().shapeInfo() + " and " + other.shapeInfo() + " differ in length");
    }
    try (NDArray alike = other.reshape(self().shape())) {
      return self().castTo(DataType.FLOAT64).subi(alike);
    }
  }

  private NDArray self() {
    return (NDArray) this;
  }
}

package org.tandemnd.spark;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.tandemnd.Compiled;
import org.tandemnd.NDArray;

/** A loss that travels with every task, so that any executor can compile it when it first meets it. */
final class CompiledLoss implements DistributedArray.Loss {
  private static final long serialVersionUID = 1;
  private static final int KEPT = 8;
  /** In the order of their last use. One that is dropped may be running, so it is left to the garbage collector. */
  private static final Map<UUID, Compiled> IN_THIS_JVM = new LinkedHashMap<>(2 * KEPT, 1, true);

  private final UUID id = UUID.randomUUID();
  private final Packed<DistributedArray.Loss> loss;

  CompiledLoss(DistributedArray.Loss loss) {
    this.loss = Packed.function(loss);
  }

  @Override
  public NDArray apply(NDArray block, NDArray[] parameters) {
    return loss.get().apply(block, parameters);
  }

  /**
   * Returns the function from the parameters and then a block to their gradients and loss. No scope may be open, as it
   * would close the arrays that the loss refers to.
   */
  Compiled inThisJvm() {
    synchronized (IN_THIS_JVM) {
      Compiled compiled = IN_THIS_JVM.computeIfAbsent(id, unused -> compile(loss.get()));
      if (IN_THIS_JVM.size() > KEPT) {
        IN_THIS_JVM.remove(IN_THIS_JVM.keySet().iterator().next());
      }
      return compiled;
    }
  }

  private static Compiled compile(DistributedArray.Loss loss) {
    return Compiled.of(
        given -> DistributedArray.lossTerms(loss, given[given.length - 1], Arrays.copyOf(given, given.length - 1)));
  }
}

package org.tandemnd.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.function.BiFunction;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Scope;

/** The maps between the shards and an action. Each block passes through them in a scope of its own. */
final class Pipeline implements Serializable {
  private static final long serialVersionUID = 1;

  private final ArrayList<Packed<DistributedArray.Unary>> maps = new ArrayList<>();

  Pipeline then(DistributedArray.Unary map) {
    Pipeline longer = new Pipeline();
    longer.maps.addAll(maps);
    longer.maps.add(Packed.function(map));
    return longer;
  }

  /** In a task: what `action` makes of the mapped block. All arrays are freed when it returns or throws. */
  <R> R run(Shard shard, BiFunction<NDArray, Layout, R> action) {
    return TaskResources.use(() -> Generator.inStream(shard.stream, () -> runInScope(shard, action)));
  }

  @SuppressWarnings("try")
  private <R> R runInScope(Shard shard, BiFunction<NDArray, Layout, R> action) {
    try (Scope scope = new Scope()) {
      NDArray stored = shard.load();
      NDArray block = stored;
      for (Packed<DistributedArray.Unary> map : maps) {
        NDArray mapped = map.get().apply(block);
        if (block != stored && block != mapped) {
          block.close();
        }
        block = mapped;
      }
      return action.apply(block, new Layout(shard.name, stored, block));
    } catch (RuntimeException e) {
      throw new IllegalStateException(shard.name + ": " + e.getMessage(), e);
    }
  }
}

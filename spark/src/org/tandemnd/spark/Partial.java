package org.tandemnd.spark;

import java.io.Serializable;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.tandemnd.Scope;

/** The result of some blocks. Blocks that disagree are a value here, as running their tasks again would not help. */
final class Partial<T> implements Serializable {
  private static final long serialVersionUID = 1;

  interface Merge<T> extends BinaryOperator<Partial<T>>, Serializable {}

  // Null for no blocks.
  private final Layout layout;
  private final Packed<T> value;
  private final String error;

  private Partial(Layout layout, Packed<T> value, String error) {
    this.layout = layout;
    this.value = value;
    this.error = error;
  }

  static <T> Partial<T> none() {
    return new Partial<>(null, null, null);
  }

  static <T> Partial<T> of(Layout layout, T value) {
    return new Partial<>(layout, Packed.data(value), null);
  }

  @SuppressWarnings("try")
  Partial<T> with(Partial<T> other, Supplier<? extends BinaryOperator<T>> combine) {
    if (error != null || other.layout == null) {
      return this;
    }
    if (other.error != null || layout == null) {
      return other;
    }
    String disagreement = layout.disagreement(other.layout);
    if (disagreement != null) {
      return new Partial<>(layout, null, disagreement);
    }
    try (Scope temporaries = new Scope()) {
      return of(layout, combine.get().apply(value.get(), other.value.get()));
    }
  }

  /** The values of single blocks, which must agree. */
  static <T> List<T> valuesOf(List<Partial<T>> partials) {
    for (Partial<T> partial : partials) {
      String disagreement = partials.get(0).layout.disagreement(partial.layout);
      if (disagreement != null) {
        throw new IllegalArgumentException(disagreement);
      }
    }
    return (partials.isEmpty() ? List.of(Partial.<T>none()) : partials).stream().map(Partial::get).toList();
  }

  T get() {
    if (layout == null || error != null) {
      throw new IllegalArgumentException(error != null ? error : "the array has no blocks");
    }
    return value.get();
  }
}

package org.tandemnd.spark;

import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/**
 * A value that may refer to arrays, as Java's serial bytes. It holds no native memory, so Spark may keep and move it,
 * and the arrays that come out of it belong to the scope that is open then.
 */
final class Packed<T> implements Serializable {
  private static final long serialVersionUID = 1;

  private final byte[] bytes;
  // Spark drops a broadcast or an accumulator once the driver no longer refers to it.
  private final transient Object kept;

  private Packed(T value, Object kept) {
    this.kept = kept;
    ByteBuffer buffer = serializer().serialize(value, ClassTag.Any());
    bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
  }

  static <T> Packed<T> data(T value) {
    return new Packed<>(value, null);
  }

  static <T> Packed<T> function(T function) {
    return new Packed<>(function, function);
  }

  @SuppressWarnings("unchecked")
  T get() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return (T) serializer().deserialize(ByteBuffer.wrap(bytes), loader, ClassTag.Any());
  }

  private static SerializerInstance serializer() {
    return SparkEnv.get().closureSerializer().newInstance();
  }
}

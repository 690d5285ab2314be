package org.tandemnd.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.util.List;
import org.apache.spark.serializer.KryoRegistrator;
import org.apache.spark.util.SerializableConfiguration;
import org.tandemnd.NDArray;

/** Lets Kryo carry NDArrays, as .npy bytes. Name this class in {@code spark.kryo.registrator}. */
public final class TandemRegistrator implements KryoRegistrator {
  /** Spark calls this. */
  public TandemRegistrator() {}

  @Override
  public void registerClasses(Kryo kryo) {
    kryo.register(NDArray.class, new JavaSerializer());
    kryo.register(SerializableConfiguration.class, new JavaSerializer());
    for (Class<?> type :
        List.of(NDArray[].class, Shard.class, Packed.class, Partial.class, Partial[].class, Layout.class)) {
      kryo.register(type);
    }
  }
}

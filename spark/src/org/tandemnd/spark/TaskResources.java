package org.tandemnd.spark;

import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.tandemnd.Device;
import org.tandemnd.Tandem;

/** The cores and the GPU that Spark has given to the calling thread's task. */
final class TaskResources {
  private TaskResources() {}

  /** Runs the work on them. On the driver it just runs it. */
  @SuppressWarnings({"try", "deprecation"}) // What replaces cpus() is only in Spark 4.3 and later.
  static <R> R use(Supplier<R> work) {
    TaskContext task = TaskContext.get();
    if (task == null) {
      return work.get();
    }
    // The count is the process's, and only one op at a time has a team of threads.
    Tandem.setThreads(task.cpus());
    ResourceInformation gpus = task.resourcesJMap().get("gpu");
    if (gpus == null || gpus.addresses().length == 0) {
      return work.get();
    }
    try (Device.Choice choice = deviceAt(gpus.addresses()[0]).use()) {
      return work.get();
    }
  }

  private static Device deviceAt(String address) {
    try {
      return Device.cuda(Integer.parseInt(address));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "Spark gave the task the GPU '" + address + "', but its discovery script must list CUDA's device numbers", e);
    }
  }
}

package org.tandemnd;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** The uses of the management modules. A JVM that lacks them never loads this class. */
final class HotSpot {
  private HotSpot() {}

  static void collect() {
    try {
      ManagementFactory.getPlatformMBeanServer().invoke(
          new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
    } catch (JMException e) {
      // Another kind of JVM: its garbage waits for its own collections.
    }
  }

  /** Unless it is set, it is the heap's. */
  static long directMemoryLimit() {
    long bytes = 0;
    try {
      bytes = Long.parseLong(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
              .getVMOption("MaxDirectMemorySize")
              .getValue());
    } catch (IllegalArgumentException e) {
      // Another kind of JVM.
    }
    return bytes > 0 ? bytes : Runtime.getRuntime().maxMemory();
  }
}

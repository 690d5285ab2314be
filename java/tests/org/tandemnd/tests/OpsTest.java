package org.tandemnd.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.tandemnd.tests.Checks.assertFails;
import static org.tandemnd.tests.Checks.assertHolds;
import static org.tandemnd.tests.Checks.counting;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tandemnd.DataType;
import org.tandemnd.Generator;
import org.tandemnd.NDArray;
import org.tandemnd.Op;
import org.tandemnd.Ops;
import org.tandemnd.Scope;
import org.tandemnd.Tandem;
import org.tandemnd.TandemException;

/** The typed methods and the builder. */
final class OpsTest {
  @Test
  void resultsHaveTheBitsOfCpp(@TempDir Path folder) throws IOException, InterruptedException {
    Path counts = folder.resolve("counts.npy");
    NDArray.of(new Random(1).ints(300 * 64, 0, 17).toArray(), 300, 64).castTo(DataType.UINT8).saveNpy(counts);
    ProcessBuilder cpp = new ProcessBuilder(Checks.BUILD + "/bin/founding_ops", counts.toString(), folder.toString());
    assertEquals(0, cpp.inheritIO().start().waitFor());

    NDArray x = NDArray.loadNpy(counts).add(0.5);
    NDArray psi = Ops.digamma(x);
    try (Ops.MultiplyBp gradients = Ops.multiplyBp(x, x.getRow(0), psi)) {
      assertEquals(NDArray.loadNpy(folder.resolve("digamma.npy")).asByteBuffer(), psi.asByteBuffer());
      assertEquals(NDArray.loadNpy(folder.resolve("dx.npy")).asByteBuffer(), gradients.dx().asByteBuffer());
      assertEquals(NDArray.loadNpy(folder.resolve("dy.npy")).asByteBuffer(), gradients.dy().asByteBuffer());
    }
  }

  @Test
  void argumentsGoByNameAndInTheOrderThatUsersExpect() {
    NDArray x = NDArray.of(new double[] {1, 4, 3, 2}, 2, 2);
    assertHolds(Op.named("top_k").inputs(x).arg("k", 1).arg("axis", 0).arg("largest", false).execute()[0], 1, 2);
    assertHolds(Op.named("reduce_variance").inputs(x).arg("correction", 1.0).arg("axes", 1).execute()[0], 4.5, 0.5);
    assertHolds(Ops.cumsum(x, 1), 1, 5, 3, 5);
    assertFails(TandemException.BadArguments.class, "axis must be given by name",
        () -> Op.named("top_k").inputs(x).iArgs(1, 0).execute());
    assertFails(TandemException.BadArguments.class, "no argument named 'dim'",
        () -> Op.named("top_k").inputs(x).arg("dim", 1).execute());
  }

  @Test
  void everyDeclaredOpHasAMethod() {
    List<String> methods = Arrays.stream(Ops.class.getMethods()).map(m -> m.getName().toLowerCase()).toList();
    List<String> names = Pattern.compile("\"name\":\"(\\w+)\",\"aliases\"")
                             .matcher(Tandem.opList())
                             .results()
                             .map(m -> m.group(1))
                             .toList();
    assertTrue(names.contains("multiply_bp"));
    for (String name : names) {
      assertTrue(name.startsWith("test_") || methods.contains(name.replace("_", "")), name);
    }
  }

  @Test
  void typedMethodsTakeOptionalArgumentsAndOutputs() {
    NDArray x = counting(2, 3);
    assertEquals(-0.5772156649015329, Ops.digamma(x).getDouble(0), 2e-16);
    assertEquals(Math.PI * Math.PI / 6, Ops.polygamma(NDArray.scalar(1), x).getDouble(0), 1e-15);
    assertHolds(Ops.logspace(0, 2, 3), 1, 10, 100);
    assertEquals(DataType.INT64, Ops.logspace(0, 2, 3, 2, DataType.INT64).dataType());
    assertArrayEquals(new long[] {1, 3}, Ops.sum(x, new long[] {0}, true).shape());
    assertHolds(Ops.unstack(x, 1)[2], 3, 6);
    NDArray out = NDArray.zeros(DataType.FLOAT32, 2);
    assertSame(out, Ops.reduceSumInto(out, x, -1));
    assertHolds(out, 6, 15);
    NDArray gradient = NDArray.of(new double[] {1, 10});
    Ops.multiplyBpInto(gradient, out, NDArray.of(new double[] {2, 3}), NDArray.of(new double[] {5, 7}), gradient);
    assertHolds(gradient, 5, 70);
    assertHolds(out, 2, 30);
  }

  @Test
  void theBuilderRunsAnyOpAndTellsItsShapes() {
    NDArray dx = NDArray.zeros(DataType.FLOAT64, 2, 3);
    Op call = Op.named("multiply_bp").inputs(counting(2, 3), counting(3)).inputs(NDArray.scalar(1));
    assertEquals("[float64 [2,3], float64 [3]]", call.outputShapes().toString());
    NDArray[] results = call.outputs(dx, null).execute();
    assertSame(dx, results[0]);
    assertHolds(dx, 1, 2, 3, 1, 2, 3);
    assertHolds(results[1], 5, 7, 9);
    assertHolds(Op.named("logspace").tArgs(1, 3).tArgs(2).iArgs(3).dArgs(DataType.INT32).execute()[0], 2, 4, 8);
    assertEquals("[float64 []]", Op.named("sum").inputs(dx).bArgs(false).outputShapes().toString());
  }

  @Test
  void failuresCarryTheLibrarysMessage() {
    NDArray x = counting(2, 3);
    assertFails(TandemException.BadShape.class, "multiply_bp: x [2,3] and y [4] do not broadcast",
        () -> Ops.multiplyBp(x, counting(4), x));
    assertEquals(4, assertThrows(TandemException.BadParams.class, () -> x.sum(5)).status());
    assertFails(TandemException.BadArguments.class, "no op named 'größe😀'", () -> Op.named("größe😀"));
    assertFails(TandemException.BadInput.class, "zero character", () -> Op.named("add\0"));
    assertFails(
        TandemException.BadArguments.class, "takes no tArgs", () -> Op.named("exp").inputs(x).tArgs(1).execute());
    assertFails(
        TandemException.BadArguments.class, "but got 2", () -> Op.named("exp").inputs(x).outputs(x, x).execute());
    assertFails(TandemException.BadInput.class, "out is null", () -> Ops.expInto(null, x));
    assertFails(TandemException.BadParams.class, "not 0", () -> Tandem.setThreads(0));
  }

  @Test
  void aGeneratorRepeatsItsDrawsAndSplits() {
    Generator first = new Generator(7);
    double[] draws = first.normal(0, 1, DataType.FLOAT64, 3).toDoubleArray();
    assertHolds(Ops.randomNormal(NDArray.scalar(0), NDArray.scalar(1), 7, 0, new long[] {3}, DataType.FLOAT64), draws);
    assertNotEquals(draws[0], first.normal(0, 1, DataType.FLOAT64, 3).getDouble(0));
    assertEquals(new Generator(7, 2).split().seed(), first.split().seed());
    assertHolds(Ops.sort(first.permutation(3)), 0, 1, 2);
    assertHolds(Ops.topK(counting(5), 2).indices(), 4, 3);
  }

  @Test
  void aPlugInsOpsAreCalledByName(@TempDir Path folder) throws IOException {
    Path cut = Files.write(folder.resolve("cut.so"),
        Arrays.copyOf(Files.readAllBytes(Checks.BUILD.resolve("lib/libtest_plugin.so")), 9000));
    assertFails(TandemException.FileError.class, "cut short", () -> Tandem.loadPlugin(cut));
    assertHolds(Op.named("asinh").inputs(counting(1).sub(1)).execute()[0], 0);
    Tandem.loadPlugin(Checks.BUILD.resolve("lib/libtest_plugin.so"));
    assertHolds(Op.named("asinh").inputs(counting(2)).execute()[0], 1, 2);
    assertHolds(Ops.asinh(counting(1).sub(1)), 0);
    assertHolds(Op.named("test_add_length").inputs(counting(2)).sArgs("", "é", "😀").execute()[0], 7, 8);
    assertFails(TandemException.KernelFailure.class, "threw",
        Op.named("test_add_length").inputs(counting(2)).sArgs("throw an int")::execute);
    assertFails(TandemException.BadArguments.class, "'test_twice' is taken",
        () -> Tandem.loadPlugin(Checks.BUILD.resolve("lib/libtest_plugin_clashing.so")));
    assertFails(
        TandemException.FileError.class, "tandem.pom", () -> Tandem.loadPlugin(Checks.BUILD.resolve("tandem.pom")));
  }

  @Test
  void aPlugInBuiltAgainstOtherHeadersIsRefused(@TempDir Path folder) throws IOException {
    String plugin = Files.readString(Checks.BUILD.resolve("lib/libtest_plugin.so"), StandardCharsets.ISO_8859_1);
    String changed = plugin.replaceFirst("(?<=Tandem\0\0)[0-9a-f]{15}", "0".repeat(15));
    Path other = Files.writeString(folder.resolve("other.so"), changed, StandardCharsets.ISO_8859_1);
    assertFails(TandemException.FileError.class, "headers of another version", () -> Tandem.loadPlugin(other));
  }

  /** BLAS and LAPACK run on the calling thread's stack, which a JVM keeps small. */
  @Test
  void linearAlgebraFitsInASmallStack() throws Exception {
    FutureTask<Double> task = new FutureTask<>(() -> {
      try (Scope scope = new Scope()) {
        NDArray a = scope.keep(Ops.eye(600)).castTo(DataType.FLOAT64).add(0.001);
        Ops.Eigh eigen = Ops.eigh(a);
        NDArray root = Ops.cholesky(a);
        NDArray identity = Ops.solve(
            root.mmul(root.transpose()), Ops.einsum("ij,j,kj", eigen.vectors(), eigen.values(), eigen.vectors()));
        return Ops.trace(identity).add(Ops.svd(Ops.qr(a).r()).s().max()).getDouble();
      }
    });
    new Thread(null, task, "small stack", 256 << 10).start();
    assertEquals(601.6, task.get(), 1e-9);
  }

  /** Whatever comes of these calls, it is a result or a TandemException. */
  @Test
  void randomCallsNeverCrash() {
    List<String> names = Pattern.compile("\"name\":\"(\\w+)\",\"aliases\"")
                             .matcher(Tandem.opList())
                             .results()
                             .map(m -> m.group(1))
                             .toList();
    NDArray closed = counting(1);
    closed.close();
    Random random = new Random(4);
    long[] integers = {0, 0, 1, 1, 2, 3, -1, -2, 33, -102, Long.MIN_VALUE, Long.MAX_VALUE, 1L << 58};
    double[] reals = {0, 1, -2.5, 3, 1e300, Double.NaN, Double.NEGATIVE_INFINITY};
    int succeeded = 0;
    for (int trial = 0; trial < 400 * names.size(); trial++) {
      try (Scope scope = new Scope()) {
        Op call = Op.named(names.get(trial % names.size()));
        for (int i = random.nextInt(4); i > 0; i--) {
          long[] shape = random.longs(random.nextInt(3), 0, 4).toArray();
          NDArray x = NDArray.zeros(DataType.values()[random.nextInt(13)], shape);
          x.assign(random.nextBoolean() ? random.nextInt(3) : reals[random.nextInt(reals.length)]);
          call.inputs(random.nextInt(40) == 0 ? closed : random.nextBoolean() ? x : Ops.reverse(x.transpose()));
        }
        call.iArgs(
            random.ints(Math.max(random.nextInt(6) - 2, 0), 0, integers.length).mapToLong(i -> integers[i]).toArray());
        call.tArgs(
            random.ints(Math.max(random.nextInt(10) - 6, 0), 0, reals.length).mapToDouble(i -> reals[i]).toArray());
        for (NDArray result : call.execute()) {
          assertFalse(scope.keep(result).toString().isEmpty());
        }
        succeeded++;
      } catch (TandemException e) {
        assertNotEquals(50, e.status(), e.getMessage());
      }
    }
    assertTrue(succeeded > 5 * names.size(), succeeded + " calls succeeded");
  }
}

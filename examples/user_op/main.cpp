// Registers the op, runs it where TANDEM_DEVICE says, and compares it with the built-in ops.
#include <tandem.h>

#include <iostream>

#include "expected_log.h"

using namespace tandem;

namespace {

template <class T>
void expectedLogOnCpu(const NDArray& alpha, double total, const NDArray& z) {
  const T* from = alpha.bufferAsT<T>();
  T* to = z.bufferAsT<T>();
  for (int64_t i = 0; i < z.lengthOf(); ++i) expectedLogAt(i, from, alpha.shapeInfo(), total, to, z.shapeInfo());
}

// The framework prepares and registers the arrays around each helper.
const DeclarableOp& registerOp() {
  return OpRegistry::add({
      .name = "expected_log",
      .doc = "digamma(alpha) - digamma(total).",
      .inputs = {{"alpha", TND_TYPE_SET(TND_FLOAT_TYPES)}},
      .tArgs = {{"total"}},
      .promotion = Promotion::FLOAT,
      .inPlace = true,
      .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), call.promotedType()); },
      .cpu =
          [](const Context& call) {
            TND_BUILD_SINGLE_SELECTOR(call.promotedType(), expectedLogOnCpu,
                                      (call.input(0), call.tArg(0), call.output(0)), TND_FLOAT_TYPES);
          },
#ifdef WITH_CUDA
      .cuda =
          [](const Context& call) {
            TND_BUILD_SINGLE_SELECTOR(call.promotedType(), launchExpectedLog,
                                      (call.input(0), call.tArg(0), call.output(0)), TND_FLOAT_TYPES);
          },
#endif
  });
}

// Outside an op, the caller does that.
NDArray computeByHand(const NDArray& alpha, double total) {
  NDArray z = NDArrayFactory::empty(alpha.shape(), DataType::FLOAT64);
#ifdef WITH_CUDA
  if (!LaunchContext::current().isCpu()) {
    NDArray::prepareSpecialUse({&z}, {&alpha});
    launchExpectedLog<double>(alpha, total, z);
    NDArray::registerSpecialUse({&z}, {&alpha});
    return z;
  }
#endif
  NDArray::preparePrimaryUse({&z}, {&alpha});
  expectedLogOnCpu<double>(alpha, total, z);
  NDArray::registerPrimaryUse({&z}, {&alpha});
  return z;
}

}  // namespace

int main() try {
  const NDArray alpha = NDArrayFactory::create<int>({2, 3}, {1, 2, 3, 4, 5, 6}).transpose();
  const NDArray z = registerOp().evaluate({alpha}, {21})[0];
  std::cout << z << '\n';

  const auto wanted = (ops::digamma(alpha) - ops::digamma(21)).toVector<double>();
  const bool agrees =
      z.toVector<double>() == wanted && computeByHand(alpha.cast(DataType::FLOAT64), 21).toVector<double>() == wanted;
  const int device = LaunchContext::current().device();
  std::cout << "on " << (device < 0 ? "the CPU" : "cuda:" + std::to_string(device))
            << (agrees ? " it agrees with" : " it differs from") << " the built-in ops, bit for bit\n";
  return agrees ? 0 : 1;
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

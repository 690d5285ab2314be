// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/signals.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray bartlett_window(int64_t length, bool periodic, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("bartlett_window");
  return callForOne(out, op, {},
      {.i = {{length}}, .b = {{periodic}}, .d = {{dtype}}, .isTyped = true});
}

NDArray blackman_window(int64_t length, bool periodic, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("blackman_window");
  return callForOne(out, op, {},
      {.i = {{length}}, .b = {{periodic}}, .d = {{dtype}}, .isTyped = true});
}

NDArray convolve(const NDArray& a, const NDArray& v, const std::string& mode, const std::string& method, Out out) {
  static const DeclarableOp& op = builtInOp("convolve");
  return callForOne(out, op, {&a, &v},
      {.s = {{mode, method}}, .isTyped = true});
}

NDArray correlate(const NDArray& a, const NDArray& v, const std::string& mode, const std::string& method, Out out) {
  static const DeclarableOp& op = builtInOp("correlate");
  return callForOne(out, op, {&a, &v},
      {.s = {{mode, method}}, .isTyped = true});
}

NDArray hamming_window(int64_t length, bool periodic, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("hamming_window");
  return callForOne(out, op, {},
      {.i = {{length}}, .b = {{periodic}}, .d = {{dtype}}, .isTyped = true});
}

NDArray hann_window(int64_t length, bool periodic, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("hann_window");
  return callForOne(out, op, {},
      {.i = {{length}}, .b = {{periodic}}, .d = {{dtype}}, .isTyped = true});
}

NDArray istft(const NDArray& x, int64_t nFft, std::optional<int64_t> hopLength, std::optional<int64_t> winLength,
    const std::optional<NDArray>& window, bool center, bool normalized, std::optional<bool> onesided,
    std::optional<int64_t> length, bool returnComplex, Out out) {
  static const DeclarableOp& op = builtInOp("istft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, nFft);
  arguments.set<int64_t>(1, hopLength);
  arguments.set<int64_t>(2, winLength);
  arguments.set<bool>(0, center);
  arguments.set<bool>(1, normalized);
  arguments.set<bool>(2, onesided);
  arguments.set<int64_t>(3, length);
  arguments.set<bool>(3, returnComplex);
  return callForOne(out, op, listOf(withOptional(op, {&x}, {&window})), arguments.view());
}

NDArray kaiser_window(int64_t length, bool periodic, double beta, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("kaiser_window");
  return callForOne(out, op, {},
      {.t = {{beta}}, .i = {{length}}, .b = {{periodic}}, .d = {{dtype}}, .isTyped = true});
}

NDArray stft(const NDArray& x, int64_t nFft, std::optional<int64_t> hopLength, std::optional<int64_t> winLength,
    const std::optional<NDArray>& window, bool center, const std::string& padMode, bool normalized,
    std::optional<bool> onesided, Out out) {
  static const DeclarableOp& op = builtInOp("stft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, nFft);
  arguments.set<int64_t>(1, hopLength);
  arguments.set<int64_t>(2, winLength);
  arguments.set<bool>(0, center);
  arguments.set<std::string>(0, padMode);
  arguments.set<bool>(1, normalized);
  arguments.set<bool>(2, onesided);
  return callForOne(out, op, listOf(withOptional(op, {&x}, {&window})), arguments.view());
}

}  // namespace tandem::ops

// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/fourier.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray fft(const NDArray& x, std::optional<int64_t> n, int64_t axis, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("fft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  arguments.set<int64_t>(1, axis);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray fftfreq(int64_t n, double d, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("fftfreq");
  return callForOne(out, op, {},
      {.t = {{d}}, .i = {{n}}, .d = {{dtype}}, .isTyped = true});
}

NDArray fftn(const NDArray& x, List<int64_t> s, List<int64_t> axes, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("fftn");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "s", s);
  arguments.set<int64_t>(32, axes);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray fftshift(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("fftshift");
  return callForOne(out, op, {&x},
      {.i = {axes}, .isTyped = true});
}

NDArray hfft(const NDArray& x, std::optional<int64_t> n, int64_t axis, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("hfft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  arguments.set<int64_t>(1, axis);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray ifft(const NDArray& x, std::optional<int64_t> n, int64_t axis, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("ifft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  arguments.set<int64_t>(1, axis);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray ifftn(const NDArray& x, List<int64_t> s, List<int64_t> axes, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("ifftn");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "s", s);
  arguments.set<int64_t>(32, axes);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray ifftshift(const NDArray& x, List<int64_t> axes, Out out) {
  static const DeclarableOp& op = builtInOp("ifftshift");
  return callForOne(out, op, {&x},
      {.i = {axes}, .isTyped = true});
}

NDArray ihfft(const NDArray& x, std::optional<int64_t> n, int64_t axis, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("ihfft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  arguments.set<int64_t>(1, axis);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray irfft(const NDArray& x, std::optional<int64_t> n, int64_t axis, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("irfft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  arguments.set<int64_t>(1, axis);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray irfftn(const NDArray& x, List<int64_t> s, List<int64_t> axes, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("irfftn");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "s", s);
  arguments.set<int64_t>(32, axes);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray rfft(const NDArray& x, std::optional<int64_t> n, int64_t axis, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("rfft");
  OwnedArguments arguments;
  arguments.set<int64_t>(0, n);
  arguments.set<int64_t>(1, axis);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray rfftfreq(int64_t n, double d, DataType dtype, Out out) {
  static const DeclarableOp& op = builtInOp("rfftfreq");
  return callForOne(out, op, {},
      {.t = {{d}}, .i = {{n}}, .d = {{dtype}}, .isTyped = true});
}

NDArray rfftn(const NDArray& x, List<int64_t> s, List<int64_t> axes, const std::string& norm, Out out) {
  static const DeclarableOp& op = builtInOp("rfftn");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "s", s);
  arguments.set<int64_t>(32, axes);
  arguments.set<std::string>(0, norm);
  return callForOne(out, op, {&x}, arguments.view());
}

}  // namespace tandem::ops

// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#include <tandem/ops/convolution.h>

#include "ops/dispatch/typedCall.h"

namespace tandem::ops {

using namespace internal;

NDArray adaptive_avg_pool1d(const NDArray& x, List<int64_t> outputSize, Out out) {
  static const DeclarableOp& op = builtInOp("adaptive_avg_pool1d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "outputSize", outputSize);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray adaptive_avg_pool2d(const NDArray& x, List<int64_t> outputSize, Out out) {
  static const DeclarableOp& op = builtInOp("adaptive_avg_pool2d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "outputSize", outputSize);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray adaptive_avg_pool3d(const NDArray& x, List<int64_t> outputSize, Out out) {
  static const DeclarableOp& op = builtInOp("adaptive_avg_pool3d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "outputSize", outputSize);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray avg_pool1d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride, List<int64_t> padding,
    bool ceilMode, bool countIncludePad, std::optional<int64_t> divisorOverride, Out out) {
  static const DeclarableOp& op = builtInOp("avg_pool1d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.set<bool>(0, ceilMode);
  arguments.set<bool>(1, countIncludePad);
  arguments.set<int64_t>(3, divisorOverride);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray avg_pool2d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride, List<int64_t> padding,
    bool ceilMode, bool countIncludePad, std::optional<int64_t> divisorOverride, Out out) {
  static const DeclarableOp& op = builtInOp("avg_pool2d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.set<bool>(0, ceilMode);
  arguments.set<bool>(1, countIncludePad);
  arguments.set<int64_t>(6, divisorOverride);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray avg_pool3d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride, List<int64_t> padding,
    bool ceilMode, bool countIncludePad, std::optional<int64_t> divisorOverride, Out out) {
  static const DeclarableOp& op = builtInOp("avg_pool3d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.set<bool>(0, ceilMode);
  arguments.set<bool>(1, countIncludePad);
  arguments.set<int64_t>(9, divisorOverride);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray conv1d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias, List<int64_t> stride,
    List<int64_t> padding, List<int64_t> dilation, int64_t groups, bool same, Out out) {
  static const DeclarableOp& op = builtInOp("conv1d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.set<int64_t>(4, groups);
  arguments.set<bool>(0, same);
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias})), arguments.view());
}

NDArray conv2d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias, List<int64_t> stride,
    List<int64_t> padding, List<int64_t> dilation, int64_t groups, bool same, Out out) {
  static const DeclarableOp& op = builtInOp("conv2d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.set<int64_t>(8, groups);
  arguments.set<bool>(0, same);
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias})), arguments.view());
}

NDArray conv3d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias, List<int64_t> stride,
    List<int64_t> padding, List<int64_t> dilation, int64_t groups, bool same, Out out) {
  static const DeclarableOp& op = builtInOp("conv3d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.set<int64_t>(12, groups);
  arguments.set<bool>(0, same);
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias})), arguments.view());
}

NDArray conv_transpose1d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias,
    List<int64_t> stride, List<int64_t> padding, List<int64_t> outputPadding, int64_t groups, List<int64_t> dilation,
    Out out) {
  static const DeclarableOp& op = builtInOp("conv_transpose1d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "outputPadding", outputPadding);
  arguments.set<int64_t>(4, groups);
  arguments.setByName(op.declaration(), "dilation", dilation);
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias})), arguments.view());
}

NDArray conv_transpose2d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias,
    List<int64_t> stride, List<int64_t> padding, List<int64_t> outputPadding, int64_t groups, List<int64_t> dilation,
    Out out) {
  static const DeclarableOp& op = builtInOp("conv_transpose2d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "outputPadding", outputPadding);
  arguments.set<int64_t>(8, groups);
  arguments.setByName(op.declaration(), "dilation", dilation);
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias})), arguments.view());
}

NDArray conv_transpose3d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias,
    List<int64_t> stride, List<int64_t> padding, List<int64_t> outputPadding, int64_t groups, List<int64_t> dilation,
    Out out) {
  static const DeclarableOp& op = builtInOp("conv_transpose3d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "outputPadding", outputPadding);
  arguments.set<int64_t>(12, groups);
  arguments.setByName(op.declaration(), "dilation", dilation);
  return callForOne(out, op, listOf(withOptional(op, {&x, &weight}, {&bias})), arguments.view());
}

NDArray fold(const NDArray& x, List<int64_t> outputSize, List<int64_t> kernelSize, List<int64_t> dilation,
    List<int64_t> padding, List<int64_t> stride, Out out) {
  static const DeclarableOp& op = builtInOp("fold");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "outputSize", outputSize);
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "stride", stride);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray interpolate(const NDArray& x, const std::string& mode, List<int64_t> size, List<double> scaleFactor,
    bool alignCorners, Out out) {
  static const DeclarableOp& op = builtInOp("interpolate");
  OwnedArguments arguments;
  arguments.set<std::string>(0, mode);
  arguments.setByName(op.declaration(), "size", size);
  arguments.setByName(op.declaration(), "scaleFactor", scaleFactor);
  arguments.set<bool>(0, alignCorners);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray max_pool1d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride, List<int64_t> padding,
    List<int64_t> dilation, bool ceilMode, Out out) {
  static const DeclarableOp& op = builtInOp("max_pool1d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.set<bool>(0, ceilMode);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray max_pool2d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride, List<int64_t> padding,
    List<int64_t> dilation, bool ceilMode, Out out) {
  static const DeclarableOp& op = builtInOp("max_pool2d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.set<bool>(0, ceilMode);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray max_pool3d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride, List<int64_t> padding,
    List<int64_t> dilation, bool ceilMode, Out out) {
  static const DeclarableOp& op = builtInOp("max_pool3d");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "stride", stride);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.set<bool>(0, ceilMode);
  return callForOne(out, op, {&x}, arguments.view());
}

NDArray pixel_shuffle(const NDArray& x, int64_t factor, Out out) {
  static const DeclarableOp& op = builtInOp("pixel_shuffle");
  return callForOne(out, op, {&x},
      {.i = {{factor}}, .isTyped = true});
}

NDArray unfold(const NDArray& x, List<int64_t> kernelSize, List<int64_t> dilation, List<int64_t> padding,
    List<int64_t> stride, Out out) {
  static const DeclarableOp& op = builtInOp("unfold");
  OwnedArguments arguments;
  arguments.setByName(op.declaration(), "kernelSize", kernelSize);
  arguments.setByName(op.declaration(), "dilation", dilation);
  arguments.setByName(op.declaration(), "padding", padding);
  arguments.setByName(op.declaration(), "stride", stride);
  return callForOne(out, op, {&x}, arguments.view());
}

}  // namespace tandem::ops

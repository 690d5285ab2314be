// Convolution and pooling. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the averages of x [batch, channels, length] over even windows that give a result of outputSize, as in
/// PyTorch. The batch axis may be left out. Throws unless x holds floats.
TND_API NDArray adaptive_avg_pool1d(const NDArray& x, List<int64_t> outputSize, Out out = {});

/// Returns the averages of x [batch, channels, height, width] over even windows that give a result of outputSize, as in
/// PyTorch. The batch axis may be left out. Throws unless x holds floats.
TND_API NDArray adaptive_avg_pool2d(const NDArray& x, List<int64_t> outputSize, Out out = {});

/// Returns the averages of x [batch, channels, depth, height, width] over even windows that give a result of
/// outputSize, as in PyTorch. The batch axis may be left out. Throws unless x holds floats.
TND_API NDArray adaptive_avg_pool3d(const NDArray& x, List<int64_t> outputSize, Out out = {});

/// Returns the average of each window of x [batch, channels, length], as in PyTorch. The batch axis may be left out,
/// and the stride defaults to kernelSize. Throws unless x holds floats.
TND_API NDArray avg_pool1d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride = {},
    List<int64_t> padding = {}, bool ceilMode = false, bool countIncludePad = true,
    std::optional<int64_t> divisorOverride = {}, Out out = {});

/// Returns the average of each window of x [batch, channels, height, width], as in PyTorch. The batch axis may be left
/// out, and the stride defaults to kernelSize. Throws unless x holds floats.
TND_API NDArray avg_pool2d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride = {},
    List<int64_t> padding = {}, bool ceilMode = false, bool countIncludePad = true,
    std::optional<int64_t> divisorOverride = {}, Out out = {});

/// Returns the average of each window of x [batch, channels, depth, height, width], as in PyTorch. The batch axis may
/// be left out, and the stride defaults to kernelSize. Throws unless x holds floats.
TND_API NDArray avg_pool3d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride = {},
    List<int64_t> padding = {}, bool ceilMode = false, bool countIncludePad = true,
    std::optional<int64_t> divisorOverride = {}, Out out = {});

/// Returns the convolution of x [batch, channels, length] with weight [out, in / groups, ...], as in PyTorch. The batch
/// axis may be left out. Each option has one value, or one for each axis, and padding may have a pair for each. The
/// result has its channels last in memory. Throws unless x, weight and bias hold floats.
TND_API NDArray conv1d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    List<int64_t> stride = {}, List<int64_t> padding = {}, List<int64_t> dilation = {}, int64_t groups = 1,
    bool same = false, Out out = {});

/// Returns the convolution of x [batch, channels, height, width] with weight [out, in / groups, ...], as in PyTorch.
/// The batch axis may be left out. Each option has one value, or one for each axis, and padding may have a pair for
/// each. The result has its channels last in memory. Throws unless x, weight and bias hold floats.
TND_API NDArray conv2d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    List<int64_t> stride = {}, List<int64_t> padding = {}, List<int64_t> dilation = {}, int64_t groups = 1,
    bool same = false, Out out = {});

/// Returns the convolution of x [batch, channels, depth, height, width] with weight [out, in / groups, ...], as in
/// PyTorch. The batch axis may be left out. Each option has one value, or one for each axis, and padding may have a
/// pair for each. The result has its channels last in memory. Throws unless x, weight and bias hold floats.
TND_API NDArray conv3d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    List<int64_t> stride = {}, List<int64_t> padding = {}, List<int64_t> dilation = {}, int64_t groups = 1,
    bool same = false, Out out = {});

/// Returns the transposed convolution of x [batch, channels, length] with weight [in, out / groups, ...], as in
/// PyTorch. The batch axis may be left out. Each option has one value, or one for each axis, and padding may have a
/// pair for each. The result has its channels last in memory. Throws unless x, weight and bias hold floats.
TND_API NDArray conv_transpose1d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    List<int64_t> stride = {}, List<int64_t> padding = {}, List<int64_t> outputPadding = {}, int64_t groups = 1,
    List<int64_t> dilation = {}, Out out = {});

/// Returns the transposed convolution of x [batch, channels, height, width] with weight [in, out / groups, ...], as in
/// PyTorch. The batch axis may be left out. Each option has one value, or one for each axis, and padding may have a
/// pair for each. The result has its channels last in memory. Throws unless x, weight and bias hold floats.
TND_API NDArray conv_transpose2d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    List<int64_t> stride = {}, List<int64_t> padding = {}, List<int64_t> outputPadding = {}, int64_t groups = 1,
    List<int64_t> dilation = {}, Out out = {});

/// Returns the transposed convolution of x [batch, channels, depth, height, width] with weight [in, out / groups, ...],
/// as in PyTorch. The batch axis may be left out. Each option has one value, or one for each axis, and padding may have
/// a pair for each. The result has its channels last in memory. Throws unless x, weight and bias hold floats.
TND_API NDArray conv_transpose3d(const NDArray& x, const NDArray& weight, const std::optional<NDArray>& bias = {},
    List<int64_t> stride = {}, List<int64_t> padding = {}, List<int64_t> outputPadding = {}, int64_t groups = 1,
    List<int64_t> dilation = {}, Out out = {});

/// Returns the images of outputSize that the patches in x add up to, where x is shaped as a result of unfold. Throws
/// unless x holds floats.
TND_API NDArray fold(const NDArray& x, List<int64_t> outputSize, List<int64_t> kernelSize, List<int64_t> dilation = {},
    List<int64_t> padding = {}, List<int64_t> stride = {}, Out out = {});

/// Returns x [batch, channels, ...] with its 1 to 3 further axes resized to size, or by scaleFactor, as in PyTorch. The
/// mode is nearest, nearest_exact, linear, cubic or area. Throws unless x holds floats.
TND_API NDArray interpolate(const NDArray& x, const std::string& mode = "nearest", List<int64_t> size = {},
    List<double> scaleFactor = {}, bool alignCorners = false, Out out = {});

/// Returns the greatest element of each window of x [batch, channels, length], as in PyTorch. The batch axis may be
/// left out, and the stride defaults to kernelSize. A NaN is the greatest. The first of equals gets the gradient.
/// Throws unless x holds floats.
TND_API NDArray max_pool1d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride = {},
    List<int64_t> padding = {}, List<int64_t> dilation = {}, bool ceilMode = false, Out out = {});

/// Returns the greatest element of each window of x [batch, channels, height, width], as in PyTorch. The batch axis may
/// be left out, and the stride defaults to kernelSize. A NaN is the greatest. The first of equals gets the gradient.
/// Throws unless x holds floats.
TND_API NDArray max_pool2d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride = {},
    List<int64_t> padding = {}, List<int64_t> dilation = {}, bool ceilMode = false, Out out = {});

/// Returns the greatest element of each window of x [batch, channels, depth, height, width], as in PyTorch. The batch
/// axis may be left out, and the stride defaults to kernelSize. A NaN is the greatest. The first of equals gets the
/// gradient. Throws unless x holds floats.
TND_API NDArray max_pool3d(const NDArray& x, List<int64_t> kernelSize, List<int64_t> stride = {},
    List<int64_t> padding = {}, List<int64_t> dilation = {}, bool ceilMode = false, Out out = {});

/// Returns x [..., channels * factor^2, height, width] rearranged as [..., channels, height * factor, width * factor],
/// as in PyTorch.
TND_API NDArray pixel_shuffle(const NDArray& x, int64_t factor, Out out = {});

/// Returns the patches of x [batch, channels, height, width] under a sliding window, as [batch, channels * window,
/// patches]. It is PyTorch's function of this name, and im2col elsewhere. Throws unless x holds floats.
TND_API NDArray unfold(const NDArray& x, List<int64_t> kernelSize, List<int64_t> dilation = {},
    List<int64_t> padding = {}, List<int64_t> stride = {}, Out out = {});

}  // namespace tandem::ops

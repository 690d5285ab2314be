// Signals. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the Bartlett window: a triangle. A periodic window, which suits transforms, is a symmetric one of one more
/// point without its last.
TND_API NDArray bartlett_window(int64_t length, bool periodic = true, DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the Blackman window, which leaks less than Hann's and is wider. A periodic window, which suits transforms,
/// is a symmetric one of one more point without its last.
TND_API NDArray blackman_window(int64_t length, bool periodic = true, DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the sums of a[j] v[k - j] for each shift k. It is along the last axis, and the others broadcast. Mode 'full'
/// has each shift at which they overlap, 'valid' those at which the shorter lies inside the longer, and 'same' as many
/// as the longer has elements. Method 'auto' takes transforms where those are faster and the values finite. Integers
/// are exact, and wrap. It takes complex numbers.
TND_API NDArray convolve(const NDArray& a, const NDArray& v, const std::string& mode = "full",
    const std::string& method = "auto", Out out = {});

/// Returns the sums of a[j + k] conj(v[j]) for each shift k. It is along the last axis, and the others broadcast. Mode
/// 'full' has each shift at which they overlap, 'valid' those at which the shorter lies inside the longer, and 'same'
/// as many as the longer has elements. Method 'auto' takes transforms where those are faster and the values finite.
/// Integers are exact, and wrap. It takes complex numbers.
TND_API NDArray correlate(const NDArray& a, const NDArray& v, const std::string& mode = "valid",
    const std::string& method = "auto", Out out = {});

/// Returns the Hamming window: a raised cosine that ends at 0.08. A periodic window, which suits transforms, is a
/// symmetric one of one more point without its last.
TND_API NDArray hamming_window(int64_t length, bool periodic = true, DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the Hann window: a raised cosine. A periodic window, which suits transforms, is a symmetric one of one more
/// point without its last.
TND_API NDArray hann_window(int64_t length, bool periodic = true, DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the inverse of stft, cut or padded with zeros to any length that is given. Throws if no window covers some
/// sample. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray istft(const NDArray& x, int64_t nFft, std::optional<int64_t> hopLength = {},
    std::optional<int64_t> winLength = {}, const std::optional<NDArray>& window = {}, bool center = true,
    bool normalized = false, std::optional<bool> onesided = {}, std::optional<int64_t> length = {},
    bool returnComplex = false, Out out = {});

/// Returns the Kaiser window. A larger beta makes it narrower. A periodic window, which suits transforms, is a
/// symmetric one of one more point without its last.
TND_API NDArray kaiser_window(int64_t length, bool periodic = true, double beta = 12,
    DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the spectra of frames of nFft samples along the last axis, with a row for each frequency and a column for
/// each frame. By default frames are nFft / 4 apart, the window is ones, and a real signal keeps the frequencies of
/// rfft. With `center`, x is padded so that frame t is centred on sample t hopLength. It takes complex numbers.
/// Integers and bools are taken as float64.
TND_API NDArray stft(const NDArray& x, int64_t nFft, std::optional<int64_t> hopLength = {},
    std::optional<int64_t> winLength = {}, const std::optional<NDArray>& window = {}, bool center = true,
    const std::string& padMode = "reflect", bool normalized = false, std::optional<bool> onesided = {}, Out out = {});

}  // namespace tandem::ops

// Fourier transforms. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the discrete Fourier transform along the axis. x is cut or padded with zeros to fit a length of n. `norm`
/// names the direction that divides by the length, and with 'ortho' both divide by its square root. It takes complex
/// numbers. Integers and bools are taken as float64.
TND_API NDArray fft(const NDArray& x, std::optional<int64_t> n = {}, int64_t axis = -1,
    const std::string& norm = "backward", Out out = {});

/// Returns the frequency of each value of fft of n samples that are d apart, in cycles for each unit of d.
TND_API NDArray fftfreq(int64_t n, double d = 1, DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the discrete Fourier transform along several axes. Without axes it is over the last, one for each length in
/// s, or without s over all. x is cut or padded with zeros to fit s. `norm` names the direction that divides by the
/// length, and with 'ortho' both divide by its square root. It takes complex numbers. Integers and bools are taken as
/// float64.
TND_API NDArray fftn(const NDArray& x, List<int64_t> s = {}, List<int64_t> axes = {},
    const std::string& norm = "backward", Out out = {});

/// Returns a spectrum with its zero frequency moved to the middle. It is along the axes, or without any along all. It
/// takes complex numbers.
TND_API NDArray fftshift(const NDArray& x, List<int64_t> axes = {}, Out out = {});

/// Returns the real fft of a line with Hermitian symmetry, from its first half. n is as in irfft. x is cut or padded
/// with zeros to fit a length of n. `norm` names the direction that divides by the length, and with 'ortho' both divide
/// by its square root. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray hfft(const NDArray& x, std::optional<int64_t> n = {}, int64_t axis = -1,
    const std::string& norm = "backward", Out out = {});

/// Returns the inverse of fft. x is cut or padded with zeros to fit a length of n. `norm` names the direction that
/// divides by the length, and with 'ortho' both divide by its square root. It takes complex numbers. Integers and bools
/// are taken as float64.
TND_API NDArray ifft(const NDArray& x, std::optional<int64_t> n = {}, int64_t axis = -1,
    const std::string& norm = "backward", Out out = {});

/// Returns the inverse of fftn. Without axes it is over the last, one for each length in s, or without s over all. x is
/// cut or padded with zeros to fit s. `norm` names the direction that divides by the length, and with 'ortho' both
/// divide by its square root. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray ifftn(const NDArray& x, List<int64_t> s = {}, List<int64_t> axes = {},
    const std::string& norm = "backward", Out out = {});

/// Returns the inverse of fftshift. It is along the axes, or without any along all. It takes complex numbers.
TND_API NDArray ifftshift(const NDArray& x, List<int64_t> axes = {}, Out out = {});

/// Returns the inverse of hfft. x is cut or padded with zeros to fit a length of n. `norm` names the direction that
/// divides by the length, and with 'ortho' both divide by its square root. Integers and bools are taken as float64.
TND_API NDArray ihfft(const NDArray& x, std::optional<int64_t> n = {}, int64_t axis = -1,
    const std::string& norm = "backward", Out out = {});

/// Returns the inverse of rfft. By default n is 2 (m - 1) for m values. It ignores imaginary parts that a real line's
/// spectrum cannot have. x is cut or padded with zeros to fit a length of n. `norm` names the direction that divides by
/// the length, and with 'ortho' both divide by its square root. It takes complex numbers. Integers and bools are taken
/// as float64.
TND_API NDArray irfft(const NDArray& x, std::optional<int64_t> n = {}, int64_t axis = -1,
    const std::string& norm = "backward", Out out = {});

/// Returns the inverse of rfftn. By default its last length is as in irfft. Without axes it is over the last, one for
/// each length in s, or without s over all. x is cut or padded with zeros to fit s. `norm` names the direction that
/// divides by the length, and with 'ortho' both divide by its square root. It takes complex numbers. Integers and bools
/// are taken as float64.
TND_API NDArray irfftn(const NDArray& x, List<int64_t> s = {}, List<int64_t> axes = {},
    const std::string& norm = "backward", Out out = {});

/// Returns the first n / 2 + 1 values of the fft of real numbers, of which the others are conjugates. x is cut or
/// padded with zeros to fit a length of n. `norm` names the direction that divides by the length, and with 'ortho' both
/// divide by its square root. Integers and bools are taken as float64.
TND_API NDArray rfft(const NDArray& x, std::optional<int64_t> n = {}, int64_t axis = -1,
    const std::string& norm = "backward", Out out = {});

/// Returns the frequency of each value of rfft of n samples that are d apart, in cycles for each unit of d.
TND_API NDArray rfftfreq(int64_t n, double d = 1, DataType dtype = DataType::FLOAT32, Out out = {});

/// Returns the fftn of real numbers, which is halved along the last of the axes as in rfft. Without axes it is over the
/// last, one for each length in s, or without s over all. x is cut or padded with zeros to fit s. `norm` names the
/// direction that divides by the length, and with 'ortho' both divide by its square root. Integers and bools are taken
/// as float64.
TND_API NDArray rfftn(const NDArray& x, List<int64_t> s = {}, List<int64_t> axes = {},
    const std::string& norm = "backward", Out out = {});

}  // namespace tandem::ops

// The typed calls that take or return types that only C++ has, such as a struct of options. All others are generated.
// Out.h says what all typed calls have in common.
#pragma once

#include "Out.h"

namespace tandem::detail {
TND_API NDArray range(List<double> reals, List<int64_t> integers, DataType type, ops::Out out);
}

namespace tandem::ops {

struct MatmulOptions {
  bool transA = false;
  bool transB = false;
  /// The result is alpha a b + beta out.
  double alpha = 1;
  double beta = 0;
  /// Lets a device round float32 operands to 10 bits, for speed.
  bool allowTf32 = false;
};

/// Returns the matrix product. The last two axes are the matrices, the others broadcast, and either operand may be a
/// vector.
TND_API NDArray matmul(const NDArray& a, const NDArray& b, Out out = {});
TND_API NDArray matmul(const NDArray& a, const NDArray& b, const MatmulOptions& options, Out out = {});

/// Returns the gradients of matmul with respect to a and b.
TND_API std::pair<NDArray, NDArray> matmul_bp(const NDArray& a, const NDArray& b, const NDArray& dOut,
                                              const MatmulOptions& options = {}, Out da = {}, Out db = {});

/// Returns the sums of products over pairs of axes. Throws if the two lists differ in length.
TND_API NDArray tensordot(const NDArray& a, const NDArray& b, List<int64_t> axesOfA, List<int64_t> axesOfB,
                          Out out = {});
/// The same over the last `count` axes of a and the first of b.
TND_API NDArray tensordot(const NDArray& a, const NDArray& b, int64_t count = 2);

/// Returns the gradients of x * y, each summed back to its operand's shape. dOut broadcasts to the product's shape, and
/// dx or dy may be dOut itself.
TND_API std::pair<NDArray, NDArray> multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut);
TND_API void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, const NDArray& dx, const NDArray& dy);

/// Names one operand of a binary op.
enum class Operand : uint8_t { X, Y };

/// Returns only one of those two gradients.
TND_API NDArray multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of, Out out = {});

/// Returns the gradients of layer_norm with respect to x, gain and bias.
TND_API std::tuple<NDArray, NDArray, NDArray> layer_norm_bp(const NDArray& x, const NDArray& gain, const NDArray& bias,
                                                            const NDArray& dOut, List<int64_t> axes = {},
                                                            double epsilon = 1e-5, Out dx = {}, Out dGain = {},
                                                            Out dBias = {});

/// Returns x shifted cyclically along the axis, or without one, all of its elements in C order.
TND_API NDArray roll(const NDArray& x, int64_t shift, std::optional<int64_t> axis = {}, Out out = {});

/// Returns `num` powers of `base`, with exponents evenly spaced from `start` to `stop`. The dtype is a float, int32 or
/// int64. Integers are truncated last, and it throws if one does not fit.
TND_API NDArray logspace(double start, double stop, int64_t num, double base = 10, DataType type = DataType::FLOAT32);
/// The same in out's dtype.
TND_API void logspace(double start, double stop, int64_t num, double base, const NDArray& out);

/// Returns start, start + step and so on, short of `limit`. Integers are exact and make int64, and with any float the
/// default is float32. Throws if step is 0, or a value does not fit in the dtype.
template <Element Start, Element Limit, Element Step = int>
NDArray range(Start start, Limit limit, Step step = 1, std::optional<DataType> type = {}, Out out = {}) {
  if constexpr (std::is_integral_v<decltype(start + limit + step)>) {
    // e() throws for an unsigned number that is too large.
    return detail::range({}, {NDArray(start).e<int64_t>(), NDArray(limit).e<int64_t>(), NDArray(step).e<int64_t>()},
                         type.value_or(DataType::INT64), out);
  } else {
    return detail::range({convert<double>(start), convert<double>(limit), convert<double>(step)}, {},
                         type.value_or(DataType::FLOAT32), out);
  }
}
/// Returns the int64 values from 0 to limit - 1.
inline NDArray range(int64_t limit) { return range(0, limit); }

struct Unique {
  NDArray values;   ///< In order.
  NDArray indices;  ///< Where each first occurs, in C order.
  NDArray inverse;  ///< For each element of x, its index among the values.
  NDArray counts;
};

/// Returns the distinct values of x. With equalNan, all NaNs count as one.
TND_API Unique unique(const NDArray& x, bool equalNan = true);

}  // namespace tandem::ops

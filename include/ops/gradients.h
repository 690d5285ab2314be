// Gradients. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the gradients of add(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is read
/// once, and may be one of the outputs. Throws unless x, y and dOut hold integers or floats.
TND_API std::pair<NDArray, NDArray> add_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
    Out dy = {});

/// Returns the gradients of divide(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is
/// read once, and may be one of the outputs. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> divide_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
    Out dy = {});

/// Returns the gradients of maximum(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is
/// read once, and may be one of the outputs. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> maximum_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
    Out dy = {});

/// Returns the gradients of minimum(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is
/// read once, and may be one of the outputs. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> minimum_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
    Out dy = {});

/// Returns the gradients of pow(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is read
/// once, and may be one of the outputs. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> pow_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
    Out dy = {});

/// Returns the gradient of reduce_logsumexp with respect to each of its inputs. dOut broadcasts to its result. Integers
/// and bools are taken as float64.
TND_API NDArray reduce_logsumexp_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {},
    bool keepDims = false, Out out = {});

/// Returns the gradient of reduce_max with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_max_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_mean with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_mean_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_min with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_min_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_norm1 with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_norm1_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_norm2 with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_norm2_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_prod with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_prod_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_stdev with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_stdev_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    std::optional<double> correction = {}, Out out = {});

/// Returns the gradient of reduce_sum with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray reduce_sum_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
    Out out = {});

/// Returns the gradient of reduce_variance with respect to each of its inputs. dOut broadcasts to its result. Integers
/// and bools are taken as float64.
TND_API NDArray reduce_variance_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {},
    bool keepDims = false, std::optional<double> correction = {}, Out out = {});

/// Returns the gradient of softmax with respect to each of its inputs. dOut broadcasts to its result. Integers and
/// bools are taken as float64.
TND_API NDArray softmax_bp(const NDArray& x, const NDArray& dOut, int64_t axis = -1, Out out = {});

/// Returns a copy of x that a tape takes as a constant. It takes complex numbers.
TND_API NDArray stop_gradient(const NDArray& x, Out out = {});

/// Returns the gradients of subtract(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is
/// read once, and may be one of the outputs. Throws unless x, y and dOut hold integers or floats.
TND_API std::pair<NDArray, NDArray> subtract_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
    Out dy = {});

}  // namespace tandem::ops

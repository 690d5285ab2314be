#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "../array/NDArray.h"
#include "Out.h"
#include "matrices.h"

/// Gradients without a tape. Each takes its op's inputs, then dOut, then the op's arguments, and gives a gradient of
/// each input's shape. multiply_bp and digamma_bp are beside their ops.
namespace tandem::ops {

/// A copy of x that a tape takes as a constant.
TND_API NDArray stop_gradient(const NDArray& x, Out out = {});

/// These read dOut once, as multiply_bp does. dx or dy may be dOut itself.
TND_API std::pair<NDArray, NDArray> add_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
                                           Out dy = {});
TND_API std::pair<NDArray, NDArray> subtract_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
                                                Out dy = {});
TND_API std::pair<NDArray, NDArray> divide_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
                                              Out dy = {});
TND_API std::pair<NDArray, NDArray> pow_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
                                           Out dy = {});
TND_API std::pair<NDArray, NDArray> maximum_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
                                               Out dy = {});
TND_API std::pair<NDArray, NDArray> minimum_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Out dx = {},
                                               Out dy = {});

TND_API std::pair<NDArray, NDArray> matmul_bp(const NDArray& a, const NDArray& b, const NDArray& dOut,
                                              const MatmulOptions& options = {}, Out da = {}, Out db = {});
TND_API NDArray softmax_bp(const NDArray& x, const NDArray& dOut, int64_t axis = -1, Out out = {});
TND_API std::tuple<NDArray, NDArray, NDArray> layer_norm_bp(const NDArray& x, const NDArray& gain, const NDArray& bias,
                                                            const NDArray& dOut, List<int64_t> axes = {},
                                                            double epsilon = 1e-5, Out dx = {}, Out dGain = {},
                                                            Out dBias = {});

TND_API NDArray reduce_sum_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                              Out out = {});
TND_API NDArray reduce_prod_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                               Out out = {});
TND_API NDArray reduce_mean_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                               Out out = {});
TND_API NDArray reduce_max_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                              Out out = {});
TND_API NDArray reduce_min_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                              Out out = {});
TND_API NDArray reduce_norm1_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                                Out out = {});
TND_API NDArray reduce_norm2_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                                Out out = {});
TND_API NDArray reduce_logsumexp_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {},
                                    bool keepDims = false, Out out = {});
TND_API NDArray reduce_variance_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {},
                                   bool keepDims = false, double correction = 0, Out out = {});
TND_API NDArray reduce_stdev_bp(const NDArray& x, const NDArray& dOut, List<int64_t> axes = {}, bool keepDims = false,
                                double correction = 0, Out out = {});

}  // namespace tandem::ops

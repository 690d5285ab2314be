// Layers. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns (x - mean) / sqrt(variance + epsilon) * weight + bias, for x [batch, channels, ...] and a value of each of
/// the others for each channel. This is inference. The result has the dtype of x. Throws unless x, mean, variance,
/// weight and bias hold floats.
TND_API NDArray batch_norm(const NDArray& x, const NDArray& mean, const NDArray& variance,
    const std::optional<NDArray>& weight = {}, const std::optional<NDArray>& bias = {}, double epsilon = 1e-05,
    Out out = {});

/// Returns the batch_norm of x by the statistics of its own channels, and the running mean and variance after they have
/// moved towards those by momentum, as in PyTorch. The running ones are constants to a tape. Throws unless x, mean,
/// variance, weight and bias hold floats.
TND_API std::tuple<NDArray, NDArray, NDArray> batch_norm_training(const NDArray& x, const NDArray& mean,
    const NDArray& variance, const std::optional<NDArray>& weight = {}, const std::optional<NDArray>& bias = {},
    double momentum = 0.1, double epsilon = 1e-05, Out z = {}, Out newMean = {}, Out newVariance = {});

/// Returns the rows of weight that the indices name. Row paddingIndex gets no gradient. Throws if an index is negative
/// or out of range. Throws unless weight holds floats. Throws unless indices holds integers.
TND_API NDArray embedding(const NDArray& indices, const NDArray& weight, std::optional<int64_t> paddingIndex = {},
    Out out = {});

/// Returns x [batch, channels, ...] standardised within each image's groups of channels, times weight plus bias, which
/// have a value for each channel. The result has the dtype of x. Throws unless x, weight and bias hold floats.
TND_API NDArray group_norm(const NDArray& x, int64_t groups, const std::optional<NDArray>& weight = {},
    const std::optional<NDArray>& bias = {}, double epsilon = 1e-05, Out out = {});

/// Returns the hidden states of a GRU layer at each step, and the last of them. x is [steps, batch, features], where
/// the batch axis may be left out. The weights and biases are those of one layer and direction of PyTorch's. With
/// reverse, it runs from the last step. Throws unless x, hidden, inputWeight, hiddenWeight, inputBias and hiddenBias
/// hold floats.
TND_API std::pair<NDArray, NDArray> gru(const NDArray& x, const NDArray& hidden, const NDArray& inputWeight,
    const NDArray& hiddenWeight, const std::optional<NDArray>& inputBias = {},
    const std::optional<NDArray>& hiddenBias = {}, bool reverse = false, Out outputs = {}, Out lastHidden = {});

/// Returns x [batch, channels, ...] divided by (k + alpha m)^beta, where m is the mean square of `size` neighbouring
/// channels, as in PyTorch. Throws unless x holds floats.
TND_API NDArray local_response_norm(const NDArray& x, int64_t size, double alpha = 0.0001, double beta = 0.75,
    double k = 1, Out out = {});

/// Returns the hidden states of an LSTM layer at each step, and its last two states. x is [steps, batch, features],
/// where the batch axis may be left out. The weights and biases are those of one layer and direction of PyTorch's. With
/// reverse, it runs from the last step. Throws unless x, hidden, cell, inputWeight, hiddenWeight, inputBias and
/// hiddenBias hold floats.
TND_API std::tuple<NDArray, NDArray, NDArray> lstm(const NDArray& x, const NDArray& hidden, const NDArray& cell,
    const NDArray& inputWeight, const NDArray& hiddenWeight, const std::optional<NDArray>& inputBias = {},
    const std::optional<NDArray>& hiddenBias = {}, bool reverse = false, Out outputs = {}, Out lastHidden = {},
    Out lastCell = {});

/// Returns x divided by its p-norm along the axis, or by epsilon if that is more. Integers and bools are taken as
/// float64.
TND_API NDArray normalize(const NDArray& x, double p = 2, int64_t axis = 1, double epsilon = 1e-12, Out out = {});

/// Returns x with pairs of its last axis rotated by the angles whose cos and sin are given, one for each pair. Element
/// i pairs with i + n / 2, as in Llama, or with interleaved with its neighbour. The result has the dtype of x. Throws
/// unless x, cos and sin hold floats.
TND_API NDArray rotary_embedding(const NDArray& x, const NDArray& cos, const NDArray& sin, bool interleaved = false,
    Out out = {});

/// Returns softmax(scale query key^T + mask) value, over the last two axes, as in PyTorch. A mask of bools is true
/// where a query sees a key, and a query that sees none gives zeros. With isCausal, query i sees the keys up to i +
/// queryOffset. With enableGqa, each head of the keys serves several of the queries. Memory grows with the sequences,
/// and not with their product. Throws unless mask holds bool, float16, bfloat16, float32, float64. Throws unless query,
/// key and value hold floats.
TND_API NDArray scaled_dot_product_attention(const NDArray& query, const NDArray& key, const NDArray& value,
    const std::optional<NDArray>& mask = {}, bool isCausal = false, std::optional<double> scale = {},
    bool enableGqa = false, int64_t queryOffset = 0, Out out = {});

}  // namespace tandem::ops

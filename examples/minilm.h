// The encoder of a BERT model, such as MiniLM.
#pragma once

#include <tandem.h>

#include <cmath>
#include <map>
#include <optional>
#include <string>

namespace minilm {

using tandem::Index;
using tandem::NDArray;
using tandem::NDArrayFactory;
using tandem::Slice;
namespace ops = tandem::ops;

class Encoder {
 public:
  /// The weights have the names of a checkpoint.
  explicit Encoder(std::map<std::string, NDArray> weights) : weights_(std::move(weights)) {}

  /// Returns the last states for token ids of shape [sentences, tokens], where 0 pads.
  NDArray operator()(const NDArray& ids) const {
    NDArray x = ops::gather(weight("embeddings.word_embeddings.weight"), ids);
    x += weight("embeddings.position_embeddings.weight").slice({Slice{0, ids.sizeAt(1)}}) +
         weight("embeddings.token_type_embeddings.weight").slice({0});
    x = normalised("embeddings.", x);
    const NDArray padding = ops::select(ops::equals(ids, 0), -1e30, 0.0).cast(x.dataType());
    for (int layer = 0; weights_.contains(prefixOf(layer) + "output.dense.weight"); ++layer) {
      const std::string at = prefixOf(layer);
      const NDArray attended = attention(at + "attention.self.", x, padding);
      x = normalised(at + "attention.output.", dense(at + "attention.output.dense", attended, x));
      const NDArray wide = dense(at + "intermediate.dense", x, {}, "gelu");
      x = normalised(at + "output.", dense(at + "output.dense", wide, x));
    }
    return x;
  }

 private:
  // These two are in the model's config.json, and are the same in MiniLM and BERT-base.
  static constexpr int64_t kHeads = 12;
  static constexpr double kEpsilon = 1e-12;

  static std::string prefixOf(int layer) { return "encoder.layer." + std::to_string(layer) + '.'; }

  const NDArray& weight(const std::string& name) const {
    if (!weights_.contains(name)) throw std::runtime_error("the checkpoint has no " + name);
    return weights_.at(name);
  }

  NDArray dense(const std::string& name, const NDArray& x, const std::optional<NDArray>& residual = {},
                const std::string& activation = "none") const {
    return ops::linear(x, weight(name + ".weight"), weight(name + ".bias"), residual, activation);
  }

  NDArray normalised(const std::string& at, const NDArray& x) const {
    return ops::layer_norm(x, weight(at + "LayerNorm.weight"), weight(at + "LayerNorm.bias"), {-1}, kEpsilon);
  }

  NDArray attention(const std::string& at, const NDArray& x, const NDArray& padding) const {
    const auto byHead = [](const NDArray& a) {
      return a.reshape({a.sizeAt(0), a.sizeAt(1), kHeads, -1}).permute({0, 2, 1, 3});
    };
    const NDArray queries = byHead(dense(at + "query", x));
    const double scale = 1 / std::sqrt(static_cast<double>(queries.sizeAt(-1)));
    const NDArray scores = ops::matmul(queries, byHead(dense(at + "key", x)), {.transB = true, .alpha = scale});
    scores += padding.slice({Slice{}, Index::newAxis(), Index::newAxis()});
    NDArray result = NDArrayFactory::empty(x.shape(), x.dataType());
    ops::matmul(ops::softmax(scores), byHead(dense(at + "value", x)), {}, byHead(result));
    return result;
  }

  std::map<std::string, NDArray> weights_;
};

}  // namespace minilm

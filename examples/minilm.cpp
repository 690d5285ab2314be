// Runs the encoder of a BERT checkpoint, such as sentence-transformers/all-MiniLM-L6-v2, on token ids.
// Usage: minilm FOLDER IDS.npy STATES.npy
// The folder has model.safetensors. The ids are [sentences, tokens], where 0 pads, and the last states are saved.
#include <tandem.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <map>

namespace {

using namespace tandem;

class Encoder {
 public:
  explicit Encoder(const std::filesystem::path& folder) {
    const io::Archive archive = io::Archive::openSafetensors(folder / "model.safetensors");
    // On a device, a mapped array would be uploaded at every use.
    for (const std::string& name : archive.names())
      weights_[name] = LaunchContext::current().isCpu() ? archive.map(name) : archive.load(name);
  }

  NDArray operator()(const NDArray& ids) const {
    NDArray x = ops::gather(weight("embeddings.word_embeddings.weight"), ids);
    x += weight("embeddings.position_embeddings.weight").slice({Slice{0, ids.sizeAt(1)}}) +
         weight("embeddings.token_type_embeddings.weight").slice({0});
    x = normalised("embeddings.", x);
    const NDArray padding = ops::select(ops::equals(ids, 0), -1e30, 0.0).cast(x.dataType());
    for (int layer = 0; weights_.contains(prefixOf(layer) + "output.dense.weight"); ++layer) {
      const std::string at = prefixOf(layer);
      const NDArray attended = attention(at + "attention.self.", x, padding);
      x = normalised(at + "attention.output.", dense(at + "attention.output.dense", attended) += x);
      const NDArray wide = dense(at + "intermediate.dense", x);
      x = normalised(at + "output.", dense(at + "output.dense", ops::gelu(wide, false, wide)) += x);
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

  NDArray dense(const std::string& name, const NDArray& x) const {
    return ops::matmul(x, weight(name + ".weight"), {.transB = true}) += weight(name + ".bias");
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
    ops::matmul(ops::softmax(scores, -1, scores), byHead(dense(at + "value", x)), {}, byHead(result));
    return result;
  }

  std::map<std::string, NDArray> weights_;
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw std::runtime_error("usage: minilm FOLDER IDS.npy STATES.npy");
  const Encoder encoder(arguments[1]);
  const NDArray ids = io::loadNpy(arguments[2]);
  io::saveNpy(arguments[3], encoder(ids));

  std::vector<double> times(15);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    encoder(ids);
    LaunchContext::current().synchronize();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  std::cout << "median ms: " << times[times.size() / 2] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

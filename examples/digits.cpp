// Trains a small convolutional network on square grey images, such as handwritten digits, and tests it on a fifth of
// them that it has not seen. It saves a checkpoint after each epoch, and carries on from one that it finds. Usage:
// digits IMAGES.npy LABELS.npy CHECKPOINT.safetensors [EPOCHS]
#include <tandem.h>

#include <cmath>
#include <iostream>

namespace {

using namespace tandem;
using Weights = std::vector<NDArray>;

constexpr int64_t kSeed = 1;
constexpr int64_t kBatch = 32;

// Dropout is only for training, which has draws for it.
NDArray logits(const Weights& w, const NDArray& images, std::optional<Draw> draw = {}) {
  NDArray x = ops::relu(ops::conv2d(images, w[0], w[1], /*stride=*/{1}, /*padding=*/{1}));
  x = ops::max_pool2d(ops::relu(ops::conv2d(x, w[2], w[3], {1}, {1})), {2});
  x = x.reshape({x.sizeAt(0), -1});
  return ops::linear(draw ? ops::dropout(*draw, x, 0.3) : x, w[4], w[5]);
}

Optimizer::NamedArrays initialWeights(int64_t side, int64_t classes) {
  Generator random(kSeed);
  Optimizer::NamedArrays all;
  const auto addLayer = [&](const std::string& name, const Shape& extents, int64_t inputs) {
    all.emplace_back(name + ".weight",
                     ops::random_normal(random.next(), 0, std::sqrt(2 / static_cast<double>(inputs)), extents));
    all.emplace_back(name + ".bias", NDArrayFactory::zeros({extents[0]}));
  };
  const int64_t features = 32 * (side / 2) * (side / 2);
  addLayer("first", {16, 1, 3, 3}, 9);
  addLayer("second", {32, 16, 3, 3}, 144);
  addLayer("last", {classes, features}, features);
  return all;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4 && count != 5)
    throw std::runtime_error("usage: digits IMAGES.npy LABELS.npy CHECKPOINT.safetensors [EPOCHS]");
  const NDArray pixels = io::loadNpy(arguments[1]).cast(DataType::FLOAT32);
  const NDArray labels = io::loadNpy(arguments[2]);
  const int64_t total = labels.lengthOf();
  const int64_t side = total < 2 * kBatch ? 0 : std::lround(std::sqrt(pixels.lengthOf() / total));
  if (side < 2 || labels.rankOf() != 1 || pixels.sizeAt(0) != total || pixels.lengthOf() != total * side * side)
    throw std::runtime_error("there must be at least 64 square images, and a vector with a label for each");
  const NDArray images = pixels.reshape({total, 1, side, side}) / pixels.max();
  const NDArray order = ops::random_permutation({kSeed + 1, 0}, total);
  const NDArray unseen = order[Slice{0, total / 5}];
  const NDArray training = order[Slice{total / 5}];
  const int64_t batches = training.lengthOf() / kBatch;

  Optimizer adam("adam", initialWeights(side, labels.max().e<int64_t>() + 1));
  if (std::filesystem::exists(arguments[3])) adam.restore(io::Archive::openSafetensors(arguments[3]).loadAll());
  const Weights weights = adam.parameters();
  // Each draw and each rate follows from the count of steps, so a checkpoint needs nothing more.
  Generator random(kSeed + 3, adam.steps());
  const auto learnFrom = compile([&](const NDArray& chosen) {
    const auto loss = [&](const Weights& w) {
      return ops::cross_entropy(logits(w, images[chosen], random.next()), labels[chosen]);
    };
    adam.step(grad(loss)(weights));
  });
  for (int64_t epoch = adam.steps() / batches; epoch < (count > 4 ? std::stoi(arguments[4]) : 20); ++epoch) {
    const NDArray shuffled = training[ops::random_permutation({kSeed + 2, epoch}, training.lengthOf())];
    adam.set({"learningRate", 0.02 / static_cast<double>(epoch + 4)});
    for (int64_t batch = 0; batch < batches; ++batch) learnFrom(shuffled[Slice{batch * kBatch, (batch + 1) * kBatch}]);
    io::saveSafetensors(arguments[3], adam.state());
    const NDArray isRight = logits(weights, images[unseen]).argmax({1}) == labels[unseen];
    std::cout << "epoch " << epoch + 1 << ": " << isRight.sum() << " of " << isRight.lengthOf()
              << " unseen images are right\n"
              << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

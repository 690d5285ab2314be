// What is handed to cuDNN. On the emulator its stand-in checks the arguments, and on a GPU the results are cuDNN's own.
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Returns how many plans the stand-in made, and how many runs of them it saw.
Counts plansOf(const std::function<void()>& action) {
  Counts before;
  Counts after;
  TND_EMULATOR(emulator_cudnn_plans)(&before.first, &before.second);
  onDevice(action);
  TND_EMULATOR(emulator_cudnn_plans)(&after.first, &after.second);
  return {after.first - before.first, after.second - before.second};
}

NDArray normal(int64_t seed, const Shape& extents, DataType type) {
  return ops::random_normal({seed, 0}, 0, 1, extents, type);
}

TEST(Cudnn, GetsAConvolutionAndBothGradientsAndEachIsPlannedOnce) {
  if (!isEmulated()) GTEST_SKIP() << "only the emulator's stand-in counts plans";
  for (const DataType type : kFloatTypes) {
    const auto train = [&] {
      grad([](const NDArray& x, const NDArray& w) { return ops::conv2d(x, w, {}, {2}, {1, 0, 2, 1}).sum(); })(
          normal(1, {1, 2, 13, 5}, type), normal(2, {3, 2, 2, 3}, type));
    };
    EXPECT_EQ(plansOf(train), Counts(3, 3));
    EXPECT_EQ(plansOf(train), Counts(0, 3));
  }
}

TEST(Cudnn, GetsOnlyAttentionThatHas16BitsAndHidesNoKey) {
  if (!isEmulated()) GTEST_SKIP() << "only the emulator's stand-in counts plans";
  const auto runsOf = [](DataType type, int64_t width, bool isCausal) {
    const NDArray keys = normal(2, {2, 5, 2, width}, type).permute({0, 2, 1, 3});
    return plansOf([&] {
             ops::scaled_dot_product_attention(normal(1, {2, 4, 3, width}, type), keys, keys, {}, isCausal, {}, true);
           })
        .second;
  };
  EXPECT_EQ(runsOf(BFLOAT16, 16, false), 1);
  EXPECT_EQ(runsOf(BFLOAT16, 16, true) + runsOf(BFLOAT16, 12, false) + runsOf(FLOAT32, 16, false), 0);
}

// A card's fastest engines take only sizes like these.
TEST(Cudnn, AgreesWithTheCpuAtTheSizesOfNetworks) {
  const int64_t scale = isEmulated() ? 1 : 8;
  for (const DataType type : kFloatTypes) {
    const auto results = [&](DataType as) {
      const auto input = [&](int64_t seed, const Shape& extents) { return normal(seed, extents, type).cast(as); };
      const NDArray dOut = input(4, {2, 8 * scale, 4 * scale, 4 * scale});
      const auto convolve = [&](const NDArray& x, const NDArray& w) {
        return ops::conv2d(x, w, input(3, {8 * scale}), {1}, {1});
      };
      const NDArray x = input(1, dOut.shape());
      const NDArray w = input(2, {8 * scale, 8 * scale, 3, 3});
      const auto [dx, dw] =
          grad([&](const NDArray& a, const NDArray& b) { return (convolve(a, b) * dOut).sum(); })(x, w);
      const NDArray keys = input(6, {2, 2, 16 * scale, 8 * scale});
      return std::vector{convolve(x, w), dx, dw,
                         ops::scaled_dot_product_attention(input(5, {2, 4, 9 * scale, 8 * scale}), keys, keys * 2, {},
                                                           false, {}, true)};
    };
    const std::vector<NDArray> wanted = results(FLOAT64);
    const std::vector<NDArray> got = onDevice([&] { return results(type); });
    // Operands that were rounded to TF32 would give 3e-4.
    const double bound = type == BFLOAT16 ? 4e-3 : type == FLOAT16 ? 5e-4 : type == FLOAT32 ? 2e-6 : 4e-15;
    for (size_t i = 0; i < got.size(); ++i)
      EXPECT_LT((ops::reduce_norm2(got[i] - wanted[i]) / ops::reduce_norm2(wanted[i])).e<double>(), bound)
          << type << ' ' << i;
  }
}

}  // namespace
}  // namespace tandem::testing

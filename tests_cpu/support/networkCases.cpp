// The corners of networks' ops, and their errors.
#include <cmath>

#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Function = std::function<NDArray(const NDArray&)>;

NDArray of(const Shape& extents, const std::vector<double>& values, DataType type = FLOAT32) {
  return vectorOf(values).cast(type).reshape(extents);
}

NDArray slope(const Function& function, const NDArray& at) {
  return grad([&](const NDArray& x) { return function(x).sum(); })(at);
}

NDArray normal(int64_t seed, const Shape& extents) { return ops::random_normal({seed, 0}, 0, 1, extents, FLOAT64); }

::testing::AssertionResult isClose(const NDArray& got, const NDArray& wanted) {
  if (got.isSameShape(wanted) && ops::allclose(got, wanted, 1e-11, 1e-11).e<bool>())
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << got << "\nis not\n" << wanted;
}

void noWindowStartsOutsideTheInput() {
  const NDArray x = of({1, 4}, {1, 2, 3, 4});
  EXPECT_TRUE(holds(ops::avg_pool1d(x, {1}, {2}, {}, true), {1, 3}));
  EXPECT_TRUE(holds(ops::max_pool1d(x, {1}, {2}, {}, {}, true), {1, 3}));
  EXPECT_TRUE(holds(ops::avg_pool1d(x, {3}, {3}, {}, true), {2, 4}));
}

void eachWindowsGradientSumsToOne() {
  for (const DataType type : kFloatTypes) {
    const NDArray x = of({1, 6}, {1, kNaN, -kInf, -kInf, 2, 2}, type);
    EXPECT_TRUE(holds(ops::max_pool1d(x, {2}), {kNaN, -kInf, 2}));
    EXPECT_TRUE(holds(slope([](const NDArray& own) { return ops::max_pool1d(own, {2}); }, x), {0, 1, 1, 0, 1, 0}));
  }
  // Both taps of this window are in the padding.
  const Function padded = [](const NDArray& x) { return ops::max_pool1d(x, {2}, {1}, {1}, {2}); };
  EXPECT_TRUE(holds(padded(of({1, 1}, {5})), {-kInf}));
  EXPECT_TRUE(holds(slope(padded, of({1, 1}, {5})), {0}));
}

void averagesAndInterpolationKeepTheirRange() {
  EXPECT_TRUE(holds(ops::avg_pool2d(ops::fill({1, 3, 3}, 0x1p127F, FLOAT32), {3}), {0x1p127}));
  EXPECT_TRUE(holds(ops::avg_pool2d(ops::fill({1, 7, 7}, 1, FLOAT32), {7}), {1}));
  for (const char* mode : {"linear", "cubic"})
    EXPECT_TRUE(holds(ops::interpolate(of({1, 1, 4}, {1, kInf, 3, 4}), mode, {4}), {1, kInf, 3, 4}));
}

void groupsHaveTheirOwnWeightGradients() {
  const NDArray x = of({1, 2, 5}, {1, 2, 3, 4, 5, 10, 20, 30, 40, 50});
  const Function convolve = [&](const NDArray& w) { return ops::conv1d(x, w, {}, {2}, {}, {}, 2); };
  EXPECT_TRUE(holds(convolve(of({2, 1, 2}, {1, 2, 3, 4})), {5, 11, 110, 250}));
  EXPECT_TRUE(holds(slope(convolve, of({2, 1, 2}, {1, 2, 3, 4})), {4, 6, 40, 60}));
}

void samePaddingPutsTheOddElementLast() {
  EXPECT_TRUE(holds(ops::conv1d(of({1, 3}, {1, 2, 3}), of({1, 1, 2}, {1, 10}), {}, {}, {}, {}, 1, true), {21, 32, 3}));
}

// These have several blocks of pixels, of terms and of channels, and unfold gives their patches.
void largeConvolutionsAreProductsOfPatches() {
  const bool isCpu = LaunchContext::current().isCpu();
  for (const auto& [in, out, side] :
       {std::tuple{37, isCpu ? 139 : 3, 9}, {3, 5, isCpu ? 45 : 12}, {2, isCpu ? 530 : 2, 4}}) {
    const NDArray x = normal(1, {2, in, side, side + 1});
    const NDArray w = normal(2, {out, in, 3, 3});
    const NDArray dOut = normal(3, {2, out, side, side + 1});
    const auto direct = valueAndGrad(
        [&](const NDArray& a, const NDArray& b) { return (ops::conv2d(a, b, {}, {1}, {1}) * dOut).sum(); })(x, w);
    const auto product = valueAndGrad([&](const NDArray& a, const NDArray& b) {
      return (b.reshape({b.sizeAt(0), -1}).matmul(ops::unfold(a, {3}, {1}, {1})).reshape(dOut.shape()) * dOut).sum();
    })(x, w);
    EXPECT_TRUE(isClose(direct.first, product.first));
    for (const int i : {0, 1}) EXPECT_TRUE(isClose(direct.second[i], product.second[i]));
  }
}

void changedWeightsAreNotTakenFromTheCache() {
  const NDArray x = ops::fill({1, 32, 3, 3}, 1, FLOAT32);
  const NDArray w = ops::fill({32, 32, 3, 3}, 1, FLOAT32);
  for (int value = 1; value < 3; ++value, w += 1) {
    for (int call = 0; call < 3; ++call) EXPECT_TRUE(isNear(ops::conv2d(x, w), {288.0 * value}, 0));
  }
}

void channelsLastStaysSoThroughANetwork() {
  NDArray x = normal(1, {2, 6, 6, 4}).permute({0, 3, 1, 2});
  const NDArray ones = ops::fill({4}, 1.0);
  for (const Function& layer : std::vector<Function>{
           [](const NDArray& y) { return ops::conv2d(y, normal(2, {4, 4, 3, 3}), {}, {1}, {1}); },
           [&](const NDArray& y) { return ops::batch_norm(y, ones, ones); },
           [&](const NDArray& y) { return std::get<0>(ops::batch_norm_training(y, ones, ones)); },
           [](const NDArray& y) { return ops::group_norm(y, 2); },
           [&](const NDArray& y) { return ops::prelu(ops::elu(y), ones); },
           [](const NDArray& y) { return ops::dropout({1, 0}, y); },
           [](const NDArray& y) { return ops::max_pool2d(y, {2}); },
           [](const NDArray& y) { return ops::interpolate(y, "linear", {5}); },
           [](const NDArray& y) { return ops::avg_pool2d(y, {2}); },
           [](const NDArray& y) { return ops::conv_transpose2d(y, normal(3, {4, 4, 2, 2}), {}, {2}); }}) {
    x = layer(x);
    EXPECT_TRUE(x.permute({0, 2, 3, 1}).isContiguous()) << x.strides();
  }
}

// One query takes the way of products, and 16 take the CPU's kernel.
void aQueryThatSeesNoKeyGivesZeros() {
  for (const int64_t copies : {1, 8}) {
    const NDArray mask = ops::tile(of({2, 2}, {1, 1, 0, 0}, BOOL), {copies, 1});
    const auto attend = [&](const NDArray& q, const NDArray& k, const NDArray& v) {
      return ops::scaled_dot_product_attention(q, k, v, mask);
    };
    const NDArray q = ops::fill({2 * copies, 1}, 1, FLOAT32);
    const NDArray k = of({2, 1}, {1, 1});
    const NDArray v = of({2, 1}, {2, 4});
    EXPECT_TRUE(isNear(attend(q, k, v), {3, 0}, 0));
    const auto [dq, dk, dv] =
        grad([&](const NDArray& a, const NDArray& b, const NDArray& c) { return attend(a, b, c).sum(); })(q, k, v);
    EXPECT_TRUE(isNear(dq, {0}, 0));
    EXPECT_TRUE(holds(dk / copies, {-0.5, 0.5}));
    EXPECT_TRUE(holds(dv / copies, {0.5, 0.5}));
  }
}

void causalAttentionStartsAtTheOffset() {
  const NDArray q = of({1, 1}, {1});
  const NDArray v = of({3, 1}, {3, 6, 9});
  EXPECT_TRUE(holds(ops::scaled_dot_product_attention(q, ops::ones_as(v), v, {}, true), {3}));
  EXPECT_TRUE(isNear(ops::scaled_dot_product_attention(q, ops::ones_as(v), v, {}, true, {}, false, 2), {6}, 2e-7));
  // The part of a cache that no query has reached is not read.
  for (const int64_t queries : {1, 9}) {
    const NDArray cache = ops::concat({ops::fill({queries + 2, 1}, 1, FLOAT32), ops::fill({3, 1}, kNaN, FLOAT32)});
    EXPECT_TRUE(
        isNear(ops::scaled_dot_product_attention(ops::tile(q, {queries, 1}), cache, cache, {}, true, {}, false, 2), {1},
               3e-7));
  }
}

void longAttentionIsSoftmaxOfProducts() {
  const NDArray dOut = normal(4, {4, 70, 5});
  const NDArray hidden =
      ops::select(ops::range(200) <= ops::range(120, 190, 1).reshape({-1, 1}), NDArrayFactory::scalar(0.0), -kInf);
  const auto fused = valueAndGrad([&](const NDArray& q, const NDArray& k, const NDArray& v) {
    return (ops::scaled_dot_product_attention(q, k, v, {}, true, 2, true, 120) * dOut).sum();
  });
  const auto plain = valueAndGrad([&](const NDArray& q, const NDArray& k, const NDArray& v) {
    return (ops::softmax(q.matmul(ops::repeat(k, 2, 0).swapaxes(1, 2)) * 2 + hidden).matmul(ops::repeat(v, 2, 0)) *
            dOut)
        .sum();
  });
  const auto got = fused(normal(1, {4, 70, 3}), normal(2, {2, 200, 3}), normal(3, {2, 200, 5}));
  const auto wanted = plain(normal(1, {4, 70, 3}), normal(2, {2, 200, 3}), normal(3, {2, 200, 5}));
  EXPECT_TRUE(isClose(got.first, wanted.first));
  for (const int i : {0, 1, 2}) EXPECT_TRUE(isClose(got.second[i], wanted.second[i]));
}

void rmsNormHasNoSquareThatOverflows() {
  for (const auto& [type, unit] : {std::pair{FLOAT16, 1e3}, {FLOAT32, 1e30}, {FLOAT64, 1e300}}) {
    for (const int64_t copies : {1, 16}) {
      const NDArray x = ops::tile(of({2}, {3 * unit, 4 * unit}, type), {copies});
      EXPECT_TRUE(isNear(ops::rms_norm(x, 1), {0.8485, 1.1314}, 1e-3));
      EXPECT_TRUE(isNear(ops::normalize(x, 2, 0).cast(FLOAT64) * std::sqrt(copies), {0.6, 0.8}, 1e-3));
      EXPECT_TRUE(isNear(ops::cosine_similarity(x, x, 0), {1}, 1e-3));
      EXPECT_TRUE(isNear(ops::group_norm(x.reshape({1, -1}), 1), {-1, 1}, 1e-3));
    }
  }
}

void batchNormLosesNothingToALargeMean() {
  const auto [z, mean, variance] =
      ops::batch_norm_training(of({2, 1}, {0x1p20, 0x1p20 + 2}), of({1}, {0}), of({1}, {1}), {}, {}, 1, 1e-30);
  EXPECT_TRUE(holds(z, {-1, 1}));
  EXPECT_TRUE(holds(mean, {0x1p20 + 1}));
  EXPECT_TRUE(holds(variance, {2}));
  // This mean is no float32, and these differences are none either.
  EXPECT_TRUE(holds(ops::group_norm(of({1, 2}, {0x1p23, 0x1p23 + 1}), 1, {}, {}, 0), {-1, 1}));
  EXPECT_TRUE(isNear(ops::group_norm(of({1, 3}, {3e38, 3e38, -3e38}), 1),
                     {std::sqrt(0.5), std::sqrt(0.5), -std::sqrt(2.0)}, 1e-6));
}

void aClassWithoutAShareAddsNothing() {
  EXPECT_TRUE(isNear(ops::cross_entropy(of({3}, {-kInf, 0, 0}), of({3}, {0, 0.5, 0.5})), {std::log(2.0)}, 1e-7));
  EXPECT_TRUE(holds(ops::kl_div(of({2}, {-kInf, 0}), of({2}, {0, 1})), {0}));
  EXPECT_TRUE(holds(ops::kl_div(of({2}, {-kInf, 0}), of({2}, {-kInf, 0}), "sum", true), {0}));
  EXPECT_TRUE(holds(ops::binary_cross_entropy_with_logits(of({2}, {-kInf, kInf}), of({2}, {0, 1})), {0}));
  EXPECT_TRUE(holds(ops::nll_loss(of({2, 1}, {-kInf, -2}), of({2}, {-100, 0}, INT32)), {2}));
}

// 32 classes take the row kernels, and on the CPU 2 do not.
void aConfidentPredictionKeepsItsLoss() {
  for (const int64_t classes : {2, 32}) {
    const NDArray logits = ops::concat({of({2}, {30, 0}), ops::fill({classes - 2}, -kInf, FLOAT32)});
    const Function loss = [](const NDArray& x) { return ops::cross_entropy(x, of({}, {0}, INT64)); };
    EXPECT_TRUE(isNear(loss(logits), {std::exp(-30.0)}, 1e-6));
    EXPECT_TRUE(isNear(slope(loss, logits)[Slice{0, 2}], {-std::exp(-30.0), std::exp(-30.0)}, 1e-6));
  }
  EXPECT_TRUE(isNear(ops::binary_cross_entropy_with_logits(of({1}, {30}), of({1}, {1})), {std::exp(-30.0)}, 1e-6));
  // No float16 holds the terms, but one holds their mean.
  EXPECT_TRUE(holds(ops::mse_loss(of({4}, {300, 0, 0, 0}, FLOAT16), 0), {22496}));
}

void thePaddingRowGetsNoGradient() {
  const Function lookUp = [](const NDArray& weight) {
    return ops::embedding(of({4}, {0, 2, 0, 1}, INT32), weight, -1);
  };
  EXPECT_TRUE(holds(slope(lookUp, of({3, 1}, {5, 6, 7})), {2, 1, 0}));
}

void cornersHavePyTorchsGradients() {
  const NDArray x = of({3}, {-3, 0, 3});
  EXPECT_TRUE(holds(slope([](const NDArray& y) { return ops::leaky_relu(y, 0.5); }, x), {0.5, 0.5, 1}));
  EXPECT_TRUE(holds(slope([](const NDArray& y) { return ops::hardtanh(y, -3, 3); }, x), {0, 1, 0}));
  EXPECT_TRUE(holds(slope([](const NDArray& y) { return ops::relu6(y + 3); }, x), {0, 1, 0}));
  EXPECT_TRUE(holds(slope([](const NDArray& y) { return ops::hardswish(y); }, x), {0, 0.5, 1}));
}

void badShapesAndOptionsAreNamed() {
  const NDArray x = counting({1, 4, 5, 5});
  const NDArray w = counting({6, 2, 3, 3});
  EXPECT_ERROR(BAD_SHAPE, "conv2d: x [1,4,5,5] has 4 channels, but weight [6,2,3,3] takes 2", ops::conv2d(x, w));
  EXPECT_ERROR(BAD_PARAMS, "does not divide into 4 groups", ops::conv2d(x, w, {}, {}, {}, {}, 4));
  EXPECT_ERROR(BAD_PARAMS, "stride must be from 1 to 2147483647, not 0", ops::conv2d(x, w, {}, {0}, {}, {}, 2));
  EXPECT_ERROR(BAD_ARGUMENTS, "conv2d: stride takes at most 2 values, but got 3", ops::conv2d(x, w, {}, {1, 1, 1}));
  EXPECT_ERROR(BAD_PARAMS, "padding must have 1 or 2 values, but has 3", ops::conv2d(x, w, {}, {}, {1, 1, 1}, {}, 2));
  EXPECT_ERROR(BAD_SHAPE, "a window that spans 7 elements does not fit an axis of 5",
               ops::conv2d(x, w, {}, {}, {}, {3}, 2));
  EXPECT_ERROR(BAD_PARAMS, "'same' padding needs a stride of 1", ops::conv2d(x, w, {}, {2}, {}, {}, 2, true));
  EXPECT_ERROR(BAD_SHAPE, "bias must have shape [6]", ops::conv2d(x, w, counting({4}), {}, {}, {}, 2));
  EXPECT_ERROR(BAD_ARGUMENTS, "stride must be given by name", OpRegistry::get("conv2d").evaluate({x, w}, {}, {3, 3}));
  EXPECT_ERROR(BAD_PARAMS, "outputPadding 2 must be below",
               ops::conv_transpose2d(x, counting({4, 1, 1, 1}), {}, {2}, {}, {2}));
  EXPECT_ERROR(BAD_ARGUMENTS, "max_pool2d: needs the argument kernelSize", ops::max_pool2d(x, {}));
  EXPECT_ERROR(BAD_PARAMS, "padding 2 must be at most half", ops::avg_pool2d(x, {3}, {}, {2}));
  EXPECT_ERROR(BAD_PARAMS, "give either size or scaleFactor", ops::interpolate(x));
  EXPECT_ERROR(BAD_PARAMS, "scaleFactor nan", ops::interpolate(x, "nearest", {}, {kNaN}));
  EXPECT_ERROR(BAD_SHAPE, "training needs more than 1 value", ops::batch_norm_training(counting({1, 4}), 0.0, 1.0));
  EXPECT_ERROR(BAD_SHAPE, "grouped heads need enableGqa",
               ops::scaled_dot_product_attention(x, counting({2, 5, 5}), counting({2, 5, 5})));
  EXPECT_ERROR(BAD_INPUT, "cross_entropy: target must be below 4, but one is 4", ops::cross_entropy(counting({4}), 4));
  EXPECT_ERROR(BAD_INPUT, "embedding: indices must not be negative", ops::embedding(-1, counting({2, 2})));
  EXPECT_ERROR(BAD_PARAMS, "adam_update: step counts from 1", ops::adam_update(x, x, x, x, 0));
  EXPECT_ERROR(BAD_SHAPE, "inputWeight must have shape [6,5]",
               ops::gru(counting({4, 5}), counting({2}), counting({6, 4}), counting({6, 2})));
}

void anOptimizerResumesWithTheSameBits() {
  for (const char* method : {"sgd", "adam", "adamw", "rmsprop", "adagrad"}) {
    const auto start = [&] {
      return Optimizer(method, {{"w", normal(1, {3, 2}).transpose()}, {"b", of({2}, {1, 2}, BFLOAT16)}},
                       {{"learningRate", 0.1}});
    };
    const auto step = [](Optimizer& optimizer) { optimizer.step(optimizer.parameters()); };
    Optimizer whole = start();
    step(whole);
    std::vector<std::byte> file;
    io::saveSafetensors(&file, whole.state());
    step(whole);
    Optimizer resumed = start();
    resumed.restore(io::Archive::openSafetensors(file).loadAll());
    step(resumed);
    EXPECT_EQ(resumed.steps(), 2);
    for (size_t i = 0; i < whole.state().size(); ++i)
      EXPECT_TRUE(identical(resumed.state()[i].second, whole.state()[i].second));
    EXPECT_LT(whole.parameters()[1].e<float>(0), 0.9F);
  }
}

void anOptimizerRefusesBeforeItChangesAnything() {
  const NDArray w = of({2}, {1, 2});
  Optimizer sgd("sgd", {{"w", w}, {"b", of({1}, {0})}}, {{"learningRate", 1}});
  EXPECT_ERROR(BAD_INPUT, "the gradient of 'b' must be of floats and have shape [1]", sgd.step({w, w}));
  EXPECT_ERROR(BAD_INPUT, "the checkpoint has no array 'optimizer.w.velocity'", sgd.restore({{"w", w * 2}}));
  EXPECT_ERROR(BAD_PARAMS, "learningRate must not be negative", sgd.set({"learningRate", -1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "has no argument named 'beta1'", sgd.set({"beta1", 0.5}));
  EXPECT_ERROR(BAD_INPUT, "parameters 'w' and 'tied' share elements", Optimizer("adam", {{"w", w}, {"tied", w[0]}}));
  EXPECT_TRUE(holds(w, {1, 2}));
  sgd.set({"learningRate", 0.5});
  sgd.step({w, of({1}, {0})});
  EXPECT_TRUE(holds(w, {0.5, 1}));
}

}  // namespace

std::vector<Case> networkCases() {
  return {TND_CASE(noWindowStartsOutsideTheInput),          TND_CASE(eachWindowsGradientSumsToOne),
          TND_CASE(averagesAndInterpolationKeepTheirRange), TND_CASE(groupsHaveTheirOwnWeightGradients),
          TND_CASE(samePaddingPutsTheOddElementLast),       TND_CASE(largeConvolutionsAreProductsOfPatches),
          TND_CASE(changedWeightsAreNotTakenFromTheCache),  TND_CASE(channelsLastStaysSoThroughANetwork),
          TND_CASE(aQueryThatSeesNoKeyGivesZeros),          TND_CASE(causalAttentionStartsAtTheOffset),
          TND_CASE(longAttentionIsSoftmaxOfProducts),       TND_CASE(rmsNormHasNoSquareThatOverflows),
          TND_CASE(batchNormLosesNothingToALargeMean),      TND_CASE(aClassWithoutAShareAddsNothing),
          TND_CASE(aConfidentPredictionKeepsItsLoss),       TND_CASE(thePaddingRowGetsNoGradient),
          TND_CASE(cornersHavePyTorchsGradients),           TND_CASE(badShapesAndOptionsAreNamed),
          TND_CASE(anOptimizerResumesWithTheSameBits),      TND_CASE(anOptimizerRefusesBeforeItChangesAnything)};
}

}  // namespace tandem::testing

// The kernels that choose a path by a row's length, alignment or dtype, at sizes on both sides of each choice. The CPU
// in float64 is the reference.
#include <cmath>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

// The array starts `offset` elements into its buffer.
NDArray uniform(const Shape& extents, DataType type, int64_t seed = 1, int64_t offset = 0, double low = -4,
                double high = 4) {
  const int64_t length = ShapeInfo(type, extents).length();
  const NDArray all = ops::random_uniform({seed, 0}, low, high, {length + offset}, FLOAT64).cast(type);
  return all.slice({Slice{offset}}).reshape(extents);
}

double epsilonOf(DataType type) {
  return type == FLOAT64 ? 0x1p-52 : type == FLOAT32 ? 0x1p-23 : type == FLOAT16 ? 0x1p-10 : 0x1p-7;
}

// Within `ulps` of the larger of each wanted value and `floor`. 16-bit results are rounded once, so they get 1.
::testing::AssertionResult near(const NDArray& got, const NDArray& wanted, double ulps, const NDArray& floor = 0) {
  if (got.shape() != wanted.shape()) return ::testing::AssertionFailure() << "the shapes differ";
  const DataType type = got.dataType();
  const NDArray size = ops::maximum(ops::maximum(ops::abs(wanted), floor), type == FLOAT16 ? 0x1p-14 : 1e-37);
  const double worst = ops::reduce_max(ops::abs(got.cast(FLOAT64) - wanted) / size).e<double>() / epsilonOf(type);
  if (worst <= (sizeOf(type) == 2 ? 1 : ulps)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << worst << " ULP in " << type;
}

void forEachCase(List<Shape> shapes, const std::function<void(const NDArray&)>& check, double low = -4,
                 double high = 4) {
  for (const Shape& extents : shapes) {
    for (const DataType type : kFloatTypes) {
      const int64_t offset = (extents[0] + static_cast<int>(type)) % 2;
      SCOPED_TRACE(::testing::Message() << type << " of " << extents[0] << " by " << extents[1] << " at " << offset);
      check(uniform(extents, type, 1, offset, low, high));
    }
  }
}

// From less than a vector to more than a block's registers hold.
const Shape kRows[] = {{70, 1}, {67, 3}, {33, 16}, {9, 127}, {10, 384}, {3, 1025}, {2, 8192}, {3, 9001}};

TEST(Kernels, SoftmaxAndLayerNormOfRowsOfAnyLength) {
  forEachCase(kRows, [](const NDArray& x) {
    const NDArray wide = x.cast(FLOAT64);
    EXPECT_TRUE(near(onDevice([&] { return ops::softmax(x); }), ops::softmax(wide), 6));
    EXPECT_TRUE(near(onDevice([&] { return ops::log_softmax(x); }), ops::log_softmax(wide), 4, 1));
    const NDArray gain = uniform({x.sizeAt(1)}, x.dataType(), 2);
    const NDArray bias = uniform({x.sizeAt(1)}, x.dataType(), 3, 1);
    EXPECT_TRUE(near(onDevice([&] { return ops::layer_norm(x, gain, bias); }),
                     ops::layer_norm(wide, gain.cast(FLOAT64), bias.cast(FLOAT64)), 6, 4));
  });
}

TEST(Kernels, ARowWithANanOrAnInfinitySpoilsNoOther) {
  for (const DataType type : kFloatTypes) {
    const NDArray x = uniform({5, 37}, type);
    x.slice({1, 5}).assign(kNaN), x.slice({2, 0}).assign(kInf), x.slice({3, 36}).assign(-kInf);
    for (const auto& op : std::initializer_list<std::function<NDArray()>>{
             [&] { return ops::softmax(x); }, [&] { return ops::log_softmax(x); },
             [&] { return ops::layer_norm(x, 1); }, [&] { return ops::cumsum(x, 1); },
             [&] { return ops::reduce_variance(x, {1}); }, [&] { return ops::reduce_logsumexp(x, {1}); }}) {
      const NDArray result = onDevice(op);
      EXPECT_TRUE(identical(ops::isnan(result), ops::isnan(op())));
      EXPECT_TRUE(identical(ops::isinf(result), ops::isinf(op())));
    }
  }
}

TEST(Kernels, LayerNormOfHugeTinyAndOffsetRows) {
  const NDArray base = uniform({300}, FLOAT32);
  const NDArray x = ops::stack({base * 5e37, base * 1e-38, base + 1e6, base * 0 + 7}, 0);
  EXPECT_TRUE(near(onDevice([&] { return ops::layer_norm(x, 1, 0, {}, 1e-90); }),
                   ops::layer_norm(x.cast(FLOAT64), 1, 0, {}, 1e-90), 6, 1));
}

using Function = std::function<NDArray(const std::vector<NDArray>&)>;

std::vector<NDArray> gradientsOf(const Function& function, std::vector<NDArray> inputs, const NDArray& dOut,
                                 DataType type) {
  for (NDArray& input : inputs) input = input.cast(type);
  Tape tape;
  for (const NDArray& input : inputs) tape.watch(input);
  return tape.gradient(function(inputs), inputs, dOut.cast(type));
}

TEST(Kernels, GradientsOfRowsOfAnyLength) {
  forEachCase(std::span(kRows).subspan(1), [](const NDArray& x) {
    const DataType type = x.dataType();
    const NDArray dOut = uniform(x.shape(), type, 4);
    const auto check = [&](const Function& function, const std::vector<NDArray>& inputs, double ulpsIn16Bits) {
      const std::vector<NDArray> got = onDevice([&] { return gradientsOf(function, inputs, dOut, type); });
      const std::vector<NDArray> wanted = gradientsOf(function, inputs, dOut, FLOAT64);
      for (size_t i = 0; i < got.size(); ++i) {
        const NDArray largest = ops::reduce_max(ops::abs(wanted[i]));
        EXPECT_TRUE(near(got[i], wanted[i], 32, largest * (sizeOf(type) == 2 ? ulpsIn16Bits : 1))) << "input " << i;
      }
    };
    // Above 16 bits, these two start from the rounded result.
    check([](const auto& in) { return ops::softmax(in[0]); }, {x}, 1);
    check([](const auto& in) { return ops::log_softmax(in[0]); }, {x}, 1);
    check([](const auto& in) { return ops::layer_norm(in[0], in[1], in[2]); },
          {x, uniform({x.sizeAt(1)}, type, 2), uniform({x.sizeAt(1)}, type, 3)}, 1);
  });
}

const Shape kLines[] = {{300, 5}, {40, 36}, {7, 1003}, {2, 9000}, {5000, 4}};

TEST(Kernels, ReductionsAlongEitherAxisWithTails) {
  forEachCase(kLines, [](const NDArray& x) {
    const NDArray wide = x.cast(FLOAT64);
    for (const Shape& axes : {Shape{}, Shape{0}, Shape{1}}) {
      EXPECT_TRUE(identical(onDevice([&] { return ops::reduce_max(x, axes); }), ops::reduce_max(x, axes)));
      EXPECT_TRUE(identical(onDevice([&] { return ops::argmin(x, axes); }), ops::argmin(x, axes)));
      EXPECT_TRUE(identical(onDevice([&] { return ops::count_nonzero(ops::greater(x, 1), axes); }),
                            ops::count_nonzero(ops::greater(x, 1), axes)));
      EXPECT_TRUE(near(onDevice([&] { return ops::reduce_mean(x, axes); }), ops::reduce_mean(wide, axes), 2, 2));
      EXPECT_TRUE(near(onDevice([&] { return ops::reduce_variance(x, axes); }), ops::reduce_variance(wide, axes),
                       sizeOf(x.dataType()) == 8 ? 4 : 1));
    }
  });
}

TEST(Kernels, VarianceOfALineWhoseStartIsAnOutlier) {
  const NDArray x = uniform({5000}, FLOAT32) + 1e6;
  x.slice({Slice{0, 5}}).assign(-3e7);
  EXPECT_TRUE(near(onDevice([&] { return ops::reduce_variance(x); }), ops::reduce_variance(x.cast(FLOAT64)), 1));
}

TEST(Kernels, ScansAlongEitherAxisInBothDirections) {
  const auto check = [](const NDArray& x) {
    const NDArray wide = x.cast(FLOAT64);
    for (const int64_t axis : {0, 1}) {
      const bool reverse = x.sizeAt(axis) % 2 == 1;
      const bool exclusive = x.sizeAt(axis) % 3 == 0;
      EXPECT_TRUE(near(onDevice([&] { return ops::cumsum(x, axis, exclusive, reverse); }),
                       ops::cumsum(wide, axis, exclusive, reverse), sizeOf(x.dataType()) == 8 ? 4 : 1));
      EXPECT_TRUE(near(onDevice([&] { return ops::cumprod(x, axis, exclusive, !reverse); }),
                       ops::cumprod(wide, axis, exclusive, !reverse), sizeOf(x.dataType()) == 8 ? x.sizeAt(axis) : 1));
    }
  };
  forEachCase(kLines, check, 0.99, 1.01);
}

TEST(Kernels, TopKSelectsStablyAmongTiesAndNans) {
  for (const Shape& extents : {Shape{40, 20}, Shape{9, 1003}, Shape{2, 20000}}) {
    for (const DataType type : {BFLOAT16, FLOAT16, FLOAT32, FLOAT64, INT32, UINT64}) {
      const NDArray x = ops::random_integers({1, 0}, 0, 200, extents).cast(type);
      if (isFloat(type)) x.slice({1, Slice{3, 19, 7}}).assign(kNaN), x.slice({0, 9}).assign(-0.0);
      for (const int64_t k : {int64_t{5}, std::min<int64_t>(extents[1], 32)}) {
        const bool largest = k == 5;
        const auto [values, indices] = onDevice([&] { return ops::top_k(x, k, -1, largest); });
        EXPECT_TRUE(identical(values, ops::top_k(x, k, -1, largest).first)) << type;
        EXPECT_TRUE(identical(indices, ops::top_k(x, k, -1, largest).second)) << type;
      }
    }
  }
}

TEST(Kernels, SortsOfRowsOfEveryFloatType) {
  forEachCase({{50, 7}, {9, 130}, {3, 2049}, {2, 5000}}, [](const NDArray& x) {
    x.slice({1, 3}).assign(kNaN), x.slice({0, 2}).assign(-kInf);
    EXPECT_TRUE(identical(onDevice([&] { return ops::sort(x); }), ops::sort(x)));
    EXPECT_TRUE(identical(onDevice([&] { return ops::argsort(x, -1, true); }), ops::argsort(x, -1, true)));
  });
}

TEST(Kernels, GathersAndMasksAtAnyWidthAndOffset) {
  forEachCase({{50, 1}, {31, 6}, {20, 64}, {9, 1003}}, [](const NDArray& x) {
    const NDArray rows = ops::random_integers({2, 0}, -x.sizeAt(0), x.sizeAt(0), {77});
    const NDArray places = ops::random_integers({3, 0}, 0, x.sizeAt(1), {x.sizeAt(0), 19});
    EXPECT_TRUE(identical(onDevice([&] { return ops::gather(x, rows); }), ops::gather(x, rows)));
    EXPECT_TRUE(identical(onDevice([&] { return ops::take_along_axis(x, places); }), ops::take_along_axis(x, places)));
    EXPECT_TRUE(identical(onDevice([&] { return ops::boolean_mask(x, ops::greater(x, 1)); }),
                          ops::boolean_mask(x, ops::greater(x, 1))));
    EXPECT_TRUE(identical(onDevice([&] { return ops::select(ops::greater(x, 1), x, -x); }),
                          ops::select(ops::greater(x, 1), x, -x)));
  });
}

TEST(Kernels, MapsOfLongRowsAtEveryAlignment) {
  for (const DataType type : {FLOAT32, BFLOAT16, FLOAT16}) {
    const NDArray x = uniform({3, 311}, type);
    const NDArray mask = ops::greater(uniform({3, 311}, type, 2), 0);
    for (int64_t shift = 0; shift < 9; ++shift) {
      const auto part = [](const NDArray& of, int64_t first) { return of.slice({Slice{}, Slice{first, first + 299}}); };
      const auto run = [&] {
        const NDArray out = NDArrayFactory::zeros({4, 3, 311}, type);
        ops::subtract(part(x, shift), part(x, 3), part(out.slice({0}), 12 - shift));
        ops::multiply(part(mask, shift), part(x, 12), part(out.slice({1}), shift));
        ops::select(part(mask, 12), 0.1, x.slice({Slice{}, Slice{0, 1}}), part(out.slice({2}), shift));
        ops::negative(part(x, shift), part(out.slice({3}), 1));
        return out;
      };
      EXPECT_TRUE(identical(onDevice(run), run())) << type << " at " << shift;
    }
  }
}

TEST(Kernels, SumsAndPlacesOfLinesAtEveryAlignment) {
  for (const DataType type : {BOOL, UINT8, INT8, INT32, UINT64, BFLOAT16, FLOAT32, FLOAT64}) {
    const NDArray all = ops::random_integers({1, 0}, 0, 4, {17, 63}).cast(type);
    for (const NDArray& x : {all, all.slice({Slice{}, Slice{3, 36}}), all.reshape({-1}).slice({Slice{5}})}) {
      EXPECT_TRUE(identical(onDevice([&] { return ops::reduce_sum(x, {-1}); }), ops::reduce_sum(x, {-1}))) << type;
      EXPECT_TRUE(identical(onDevice([&] { return ops::reduce_sum(x, {0}); }), ops::reduce_sum(x, {0}))) << type;
      EXPECT_TRUE(identical(onDevice([&] { return ops::argmax(x, {-1}); }), ops::argmax(x, {-1}))) << type;
    }
  }
  const NDArray special = vectorOf({0.0F, -0.0F, -1e-45F, 1e-45F, -INFINITY, INFINITY, -NAN, NAN});
  const NDArray mixed = ops::gather(special, ops::random_integers({2, 0}, 0, 8, {400, 4}));
  for (const NDArray& x : {mixed, mixed.transpose().dup('c').transpose()}) {
    EXPECT_TRUE(identical(onDevice([&] { return ops::argmax(x, {1}); }), ops::argmax(x, {1})));
    EXPECT_TRUE(identical(onDevice([&] { return ops::argmin(x, {1}); }), ops::argmin(x, {1})));
  }
}

TEST(Kernels, LogSumExpAndItsGradientOfAnyRows) {
  forEachCase(kRows, [](const NDArray& x) {
    const NDArray wide = x.cast(FLOAT64);
    const NDArray dOut = uniform({x.sizeAt(0)}, x.dataType(), 2);
    EXPECT_TRUE(near(onDevice([&] { return ops::reduce_logsumexp(x, {1}); }), ops::reduce_logsumexp(wide, {1}), 3, 4));
    EXPECT_TRUE(near(onDevice([&] { return ops::reduce_logsumexp_bp(x, dOut, {1}); }),
                     ops::reduce_logsumexp_bp(wide, dOut.cast(FLOAT64), {1}), 8));
  });
  for (const DataType type : kFloatTypes) {
    const NDArray x =
        vectorOf({-kInf, -kInf, -kInf, kInf, 0.0, kInf, kInf, kNaN, 0.0, -kInf, 1.0, -kInf}).reshape({4, 3}).cast(type);
    EXPECT_TRUE(holds(onDevice([&] { return ops::reduce_logsumexp(x, {1}); }), {-kInf, kInf, kNaN, 1}));
    const NDArray dOut = NDArrayFactory::ones({4}, type) * 3;
    EXPECT_TRUE(holds(onDevice([&] { return ops::reduce_logsumexp_bp(x, dOut, {1}); }),
                      {1, 1, 1, 1.5, 0, 1.5, kNaN, kNaN, kNaN, 0, 3, 0}));
  }
}

TEST(Kernels, JoinsOfManyPartsOfAnyWidth) {
  for (const DataType type : {UINT8, FLOAT16, FLOAT32, INT64}) {
    for (const int64_t width : {1, 4, 16}) {
      std::vector<NDArray> parts;
      parts.reserve(260);
      for (int64_t i = 0; i < 260; ++i)
        parts.push_back(counting({3, width * (i == 130 ? 700 : i % 4)}, INT64, i).cast(type));
      EXPECT_TRUE(identical(onDevice([&] { return ops::concat(parts, 1); }), ops::concat(parts, 1)));
    }
  }
}

TEST(Kernels, DrawsInOnePassHaveTheBitsOfTheCpu) {
  for (const DataType type : kFloatTypes) {
    for (const auto& [first, second] : {std::pair(0.0, 1.0), {-0.3, 7.1}, {100.0, 101.0}, {2.0, -1.0}, {0.0, 1e300}}) {
      for (const auto draw : {ops::random_uniform, ops::random_normal}) {
        const auto run = [&] { return draw({5, 2}, first, second, {1003}, type, {}); };
        EXPECT_TRUE(identical(onDevice(run), run())) << type << " from " << first;
      }
    }
  }
}

TEST(Kernels, MapsOfTransposedOffsetAndMixedOperands) {
  forEachCase({{17, 17}, {70, 70}, {129, 129}, {136, 136}}, [](const NDArray& x) {
    const NDArray mask = ops::greater(x, 0);
    for (const auto& op : std::initializer_list<std::function<NDArray()>>{
             [&] { return x + x.transpose(); }, [&] { return ops::maximum(x.transpose(), x); },
             [&] { return ops::hypot(x, x.transpose()); }, [&] { return x.transpose().reshape({-1}); },
             [&] { return x + mask; }, [&] { return x.cast(INT32); },
             [&] { return x.slice({Slice{}, Slice{1}}) * x.slice({Slice{}, Slice{0, -1}}); }})
      EXPECT_TRUE(identical(onDevice(op), op()));
  });
}

}  // namespace
}  // namespace tandem::testing

// Fourier transforms of every kind of length, and the cases that other libraries have got wrong.
#include <numbers>
#include <thread>

#include "tests_cpu/records/complexValues.h"
#include "tests_cpu/support/catalogueCases.h"

namespace tandem::testing {
namespace {

using namespace std::complex_literals;

// Each line has two impulses, whose transform is a sum of roots of unity. The inverses then get dense inputs.
void checkLength(int64_t n, int64_t lines, DataType type, int axis) {
  SCOPED_TRACE(std::to_string(lines) + " lines of " + std::to_string(n) + " along axis " + std::to_string(axis));
  const NDArray k = ops::range(n);
  const NDArray first = (ops::range(lines).reshape({lines, 1}) * 7 + 1 + n / 3) % n;
  const NDArray second = (first * 5 + 2) % n;
  const auto roots = [&](const NDArray& at) {
    const NDArray turns = (at * k + n / 2) % n - n / 2;
    return ops::exp(turns * (-2i * std::numbers::pi) / n);
  };
  const auto laidOut = [&](const NDArray& x, DataType as) { return (axis == 0 ? x.transpose() : x).cast(as).dup('c'); };
  const double bound = std::ldexp(declaredUlps("fft", type) * std::sqrt(1 + std::log2(n)), type == FLOAT32 ? -23 : -52);
  const auto expectNear = [&](const NDArray& got, const NDArray& wanted, const char* what) {
    ASSERT_EQ(got.shape(), wanted.shape()) << what;
    EXPECT_LE((ops::reduce_norm2(got - wanted) / ops::reduce_norm2(wanted)).e<double>(), bound)
        << what << " in " << type;
  };
  const NDArray z = laidOut((k == first) + (k == second) * 0.5i, complexTypeOf(type));
  const NDArray spectrum = laidOut(roots(first) + roots(second) * 0.5i, complexTypeOf(type));
  expectNear(ops::fft(z, {}, axis), spectrum, "fft");
  expectNear(ops::ifft(spectrum, {}, axis), z, "ifft");
  const NDArray x = laidOut((k == first) + (k == second) * 0.5, type);
  const NDArray half =
      laidOut((roots(first) + roots(second) * 0.5).slice({Slice{}, Slice{0, n / 2 + 1}}), complexTypeOf(type));
  expectNear(ops::rfft(x, {}, axis), half, "rfft");
  expectNear(ops::irfft(half, n, axis), x, "irfft");
}

void EveryShortLengthIsRight() {
  for (int64_t n = 1; n <= 130 && !::testing::Test::HasFailure(); ++n)
    checkLength(n, 1 + n * 5 % 37, n % 4 < 2 ? FLOAT32 : FLOAT64, n % 3 == 0 ? 0 : 1);
}

void LongLinesAreRightAloneAndInBatches() {
  for (const int64_t n : {400, 1009, 1024, 2018, 2187, 3127, 4096, 15625, 30030, 65536, 2 * 10007, 131 * 256}) {
    for (const DataType type : {FLOAT32, FLOAT64}) {
      checkLength(n, 1, type, 1);
      checkLength(n, n < 5000 ? 19 : 2, type, type == FLOAT32 ? 0 : 1);
    }
  }
  checkLength(1 << 19, 1, FLOAT32, 1);
}

void AnImpulseOfPrimeLengthGivesTheRootsOfUnity() {
  constexpr int64_t kLength = 100003;
  const ComplexTable got(ops::fft((ops::range(kLength) == 1).cast(FLOAT64)));
  Value worst = 0;
  for (int64_t k = 0; k < kLength; ++k)
    worst = std::max(worst, std::abs(got[{k}] - std::polar(1.0L, -2 * std::numbers::pi_v<Value> * k / kLength)));
  EXPECT_LT(worst, 1e-14);
}

void TheGradientOfARealTransformCountsEachValueOnce() {
  const auto energy = [](const NDArray& x) { return ops::square(ops::abs(ops::rfft(x))).sum(); };
  EXPECT_TRUE(isNear(grad(energy)(counting({4}, FLOAT64, 1)), {12, 20, 20, 28}, 1e-15));
}

void AnInverseIgnoresImpossiblePartsAndKeepsItsInput() {
  const NDArray half = vectorOf<std::complex<double>>({4.0 + 9i, 0, 8.0 - 5i});
  EXPECT_TRUE(holds(ops::irfft(half, 4), {3, -1, 3, -1}));
  EXPECT_TRUE(holds(half, {4, 9, 0, 0, 8, -5}));
}

void ABatchMayBeEmptyButALineMayNot() {
  EXPECT_EQ(ops::rfft(NDArrayFactory::zeros({0, 6})).shape(), Shape({0, 4}));
  EXPECT_ERROR(BAD_SHAPE, "fft: the length along axis 1", ops::fft(NDArrayFactory::zeros({2, 0})));
  EXPECT_TRUE(holds(ops::fft(NDArrayFactory::zeros({2, 0}), 3).abs().sum(), {0}));
  EXPECT_ERROR(BAD_SHAPE, "from 1 to 2^30", ops::fft(counting({4}), int64_t{1} << 40));
  EXPECT_ERROR(BAD_DATA_TYPE, "rfft: ", ops::rfft(counting({4}) * 1i));
}

void ANaNStaysInItsLine() {
  for (const int64_t n : {15, 16, 67}) {
    const NDArray x = counting({3, n}, FLOAT32);
    x.slice({1, 2}).assign(kNaN);
    for (const NDArray& y : {ops::fft(x), ops::rfft(x), ops::irfft(x, n)})
      EXPECT_TRUE(holds(ops::any(ops::isnan(y), {1}), {0, 1, 0}));
  }
  const NDArray signal = NDArrayFactory::ones({20000}, FLOAT32);
  signal.slice({10000}).assign(kNaN);
  EXPECT_TRUE(
      holds(ops::count_nonzero(ops::isnan(ops::convolve(signal, NDArrayFactory::ones({1000}, FLOAT32)))), {1000}));
}

// There are more lengths than the cache has room for.
void ThreadsShareThePlans() {
  const LaunchContext context = LaunchContext::current();
  std::vector<std::jthread> threads(3);
  for (int64_t offset = 0; std::jthread & thread : threads) {
    thread = std::jthread([&context, first = offset++] {
      const LaunchContext::Scope scope(context);
      for (int64_t n = 1 + first; n < 100; ++n)
        EXPECT_TRUE(isNear(ops::fft(NDArrayFactory::ones({n}, FLOAT64)).abs().sum(), {static_cast<double>(n)}, 1e-13));
    });
  }
}

}  // namespace

std::vector<Case> fourierCases() {
  return {TND_CASE(EveryShortLengthIsRight),
          TND_CASE(LongLinesAreRightAloneAndInBatches),
          TND_CASE(AnImpulseOfPrimeLengthGivesTheRootsOfUnity),
          TND_CASE(TheGradientOfARealTransformCountsEachValueOnce),
          TND_CASE(AnInverseIgnoresImpossiblePartsAndKeepsItsInput),
          TND_CASE(ABatchMayBeEmptyButALineMayNot),
          TND_CASE(ANaNStaysInItsLine),
          TND_CASE(ThreadsShareThePlans)};
}

}  // namespace tandem::testing

// The gamma family at its extremes, and gradients that a textbook formula loses.
#include <cmath>

#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Function = std::function<NDArray(const NDArray&)>;

NDArray of(const std::vector<double>& values, DataType type = FLOAT64) { return vectorOf(values).cast(type); }

NDArray slope(const Function& function, const NDArray& at) {
  return grad([&](const NDArray& x) { return ops::reduce_sum(function(x)); })(at);
}

NDArray bend(const Function& function, const NDArray& at) {
  return slope([&](const NDArray& x) { return slope(function, x); }, at);
}

void incompleteFunctionsTakeAnyParameters() {
  // At the mean it is 1/2 + 1 / (3 sqrt(2 pi a)), to within a^-1.5.
  EXPECT_TRUE(isNear(ops::igamma(of({1e12, 1e300}), of({1e12, 1e300})), {0.5000001329807601, 0.5}, 3e-16));
  EXPECT_TRUE(holds(ops::igammac(1e300, of({0.9e300, 1.1e300})), {1, 0}));
  EXPECT_TRUE(holds(ops::betainc(of({1e300, 1e-300}), of({1e300, 1e-300}), 0.5), {0.5, 0.5}));
  // For a tiny a the upper tail is a E1(x), and for a vast b the beta distribution is a gamma one.
  EXPECT_TRUE(isNear(ops::igammac(1e-300, of({1})), {0.21938393439552027e-300}, 3e-16));
  EXPECT_TRUE(isNear(ops::betainc(1, 0x1p1000, of({0x1p-1000})), {-std::expm1(-1.0)}, 3e-16));
}

void incompleteFunctionsGiveTheirLimits() {
  for (const DataType type : kFloatTypes) {
    EXPECT_TRUE(holds(ops::betainc(of({0, 3, kInf, 3, 0, -1, 2}, type), of({3, 0, 3, kInf, 0, 1, 2}, type),
                                   of({0.125, 0.125, 0.125, 0.125, 0.5, 0.5, 1.5}, type)),
                      {1, 0, 0, 1, kNaN, kNaN, kNaN}));
    EXPECT_TRUE(holds(ops::igamma(of({0, 0, kInf, 2, 2, -1, kNaN}, type), of({1, 0, 1, kInf, -1, 1, 1}, type)),
                      {1, kNaN, 0, 1, kNaN, kNaN, kNaN}));
    EXPECT_TRUE(holds(ops::gammaincinv(2, of({0, 1, -0.5, 1.5, kNaN}, type)), {0, kInf, kNaN, kNaN, kNaN}));
    EXPECT_TRUE(holds(ops::betaincinv(2, 2, of({0, 0.5, 1, 1.5}, type)), {0, 0.5, 1, kNaN}));
    EXPECT_TRUE(holds(ops::digammainv(of({-kInf, kInf, kNaN}, type)), {0, kInf, kNaN}));
    EXPECT_TRUE(holds(ops::riemann_zeta(of({0, 1, -2, kInf}, type)), {-0.5, kInf, 0, 1}));
  }
  EXPECT_ERROR(BAD_INPUT, "a must be above (d - 1) / 2, which is 1", ops::multigammaln(of({2, 1}), 3));
  EXPECT_ERROR(BAD_PARAMS, "d must be from 1", ops::multigammaln(of({2}), 0));
}

void tailsKeepTheirDerivatives() {
  EXPECT_TRUE(isNear(slope([](const NDArray& x) { return ops::sigmoid(x); }, of({20}, FLOAT32)), {2.0611536e-9}, 1e-6));
  EXPECT_TRUE(isNear(slope([](const NDArray& x) { return ops::log_poch(x, 1); }, of({1e7}, FLOAT32)), {1e-7}, 1e-6));
  EXPECT_TRUE(
      isNear(slope([](const NDArray& x) { return ops::igamma(200, x); }, of({200}, BFLOAT16)), {0.0282}, 0.005));
}

// log_poch(x, -2) is -log((x - 1) (x - 2)), whose digammas both have a pole at 0.
void polesThatCancelLeaveADerivative() {
  EXPECT_TRUE(isNear(slope([](const NDArray& x) { return ops::log_poch(x, -2); }, of({1e-30, -1e-30})), {1.5}, 1e-15));
}

void aSaturatedSoftmaxKeepsItsGradient() {
  for (const auto& [type, lead] : {std::pair(FLOAT16, 8.0), {BFLOAT16, 20.0}, {FLOAT32, 20.0}, {FLOAT64, 50.0}}) {
    const double tolerance = type == FLOAT64 ? 1e-14 : type == FLOAT32 ? 1e-6 : 0.005;
    const double rest = 1 / (1 + std::exp(lead));
    const NDArray x = of({0, lead}, type);
    for (const bool underATape : {false, true}) {
      std::optional<Tape> outer;
      if (underATape) outer.emplace().watch(x);
      const auto slopeOf = [&](const Function& function) { return ops::stop_gradient(slope(function, x)); };
      EXPECT_TRUE(
          isNear(slopeOf([](const NDArray& v) { return ops::log_softmax(v).slice({1}); }), {-rest, rest}, tolerance));
      EXPECT_TRUE(isNear(slopeOf([](const NDArray& v) { return ops::softmax(v).slice({1}); }),
                         {-rest * (1 - rest), rest * (1 - rest)}, tolerance));
    }
  }
}

// With a = 1 the quantile is 1 - (1 - p)^(1 / b).
void aQuantileThatRoundsToOneKeepsItsGradient() {
  for (const DataType type : {FLOAT32, FLOAT64}) {
    const NDArray p = of({1 - 0x1p-8}, type);
    const double tolerance = type == FLOAT32 ? 1e-7 : 2e-15;
    EXPECT_TRUE(isNear(slope([](const NDArray& v) { return ops::betaincinv(1, 0.125, v); }, p), {0x1p-53}, tolerance));
    EXPECT_TRUE(isNear(slope([&](const NDArray& b) { return ops::betaincinv(1, b, p); }, of({0.125}, type)),
                       {-0x1p-55 * std::log(2)}, tolerance));
  }
}

void densitiesHaveSlopesAtTheirEnds() {
  EXPECT_TRUE(
      isNear(bend([](const NDArray& x) { return ops::igamma(of({1, 2, 3, 3, 100}), x); }, of({0, 0, 0, 1e-200, 0})),
             {-1, 1, 0, 1e-200, 0}, 1e-15));
  EXPECT_TRUE(isNear(bend([](const NDArray& x) { return ops::betainc(2, 3, x); }, of({0, 1})), {12, 0}, 1e-15));
  EXPECT_TRUE(holds(bend([](const NDArray& x) { return ops::logit(x); }, of({1e-200})), {-kInf}));
}

void secondDerivativesVanishWhereFirstOnesDo() {
  EXPECT_TRUE(isNear(bend([](const NDArray& x) { return ops::log_ndtr(x); }, of({15, 1e30, -1e4, -1e30}, FLOAT32)),
                     {0, 0, -1, -1}, 1e-6));
  for (const char* name :
       {"sigmoid", "tanh", "softplus", "log_sigmoid", "silu", "gelu", "erf", "erfc", "ndtr", "atan", "asinh"}) {
    for (const DataType type : {FLOAT16, FLOAT32, FLOAT64}) {
      const double far = type == FLOAT64 ? 1e300 : type == FLOAT32 ? 1e38 : 6e4;
      const NDArray bends =
          bend([&](const NDArray& x) { return OpRegistry::get(name).evaluate({x})[0]; }, of({-far, far}, type));
      EXPECT_TRUE(isNear(bends, {0}, 0)) << name << " " << type;
    }
  }
}

void noStepOfARuleOverflows() {
  const NDArray small = of({0x1p-12}, FLOAT16);
  EXPECT_TRUE(holds(slope([&](const NDArray& y) { return small * ops::reciprocal(y); }, small), {-4096}));
  for (const auto& [type, huge] :
       {std::pair(FLOAT16, 0x1p13), {BFLOAT16, 0x1p100}, {FLOAT32, 0x1p100}, {FLOAT64, 0x1p900}}) {
    const double tolerance = sizeOf(type) == 2 ? 0.01 : 1e-5;
    for (const double scale : {huge, 1 / huge}) {
      SCOPED_TRACE(::testing::Message() << type << " at " << scale);
      const NDArray x = of({3 * scale, 4 * scale}, type);
      EXPECT_TRUE(isNear(slope([&](const NDArray& y) { return scale * ops::reciprocal(y); }, of({scale}, type)),
                         {-1 / scale}, tolerance));
      const NDArray column = of({scale, scale}, type).reshape({2, 1});
      const NDArray sides = of({scale, 3 * scale}, type);
      EXPECT_TRUE(isNear(slope([&](const NDArray& a) { return ops::lstsq(a, sides) * scale; }, column), {-1.5, -0.5},
                         tolerance));
      EXPECT_TRUE(isNear(slope([](const NDArray& v) { return ops::reduce_norm2(v); }, x), {0.6, 0.8}, tolerance));
      EXPECT_TRUE(isNear(slope([](const NDArray& v) { return ops::reduce_stdev(v); }, x), {-0.5, 0.5}, tolerance));
      EXPECT_TRUE(isNear(slope([](const NDArray& v) { return ops::vector_norm(v, 3); }, x), {0.44484, 0.79083}, 0.01));
      EXPECT_TRUE(isNear(
          slope([](const NDArray& v) { return ops::reduce_prod(v); }, of({scale, scale, 1 / scale, 1 / scale}, type)),
          {1 / scale, 1 / scale, scale, scale}, tolerance));
    }
  }
}

// Each function has this degree, so scaling a matrix by a power of two scales its gradient by a known one.
void decompositionsHaveGradientsAtAnyScale() {
  const NDArray weights = of({1, -2, 3, 0.5}).reshape({2, 2});
  const auto weighted = [&](const NDArray& m) { return m * weights.cast(m.dataType()); };
  const std::vector<std::pair<double, Function>> functions{
      {0, [&](const NDArray& a) { return weighted(ops::square(std::get<0>(ops::svd(a)))); }},
      {1, [](const NDArray& a) { return ops::svdvals(a); }},
      {0, [&](const NDArray& a) { return weighted(ops::square(ops::eigh(a).second)); }},
      {1, [](const NDArray& a) { return ops::eigvalsh(a); }},
      {0, [&](const NDArray& a) { return weighted(ops::square(ops::qr(a).first)); }},
      {1, [&](const NDArray& a) { return weighted(ops::abs(ops::qr(a).second)); }},
      {1, [&](const NDArray& a) { return weighted(ops::triu(ops::lu(a).first)); }},
      {0.5, [&](const NDArray& a) { return weighted(ops::cholesky(a)); }},
      {0, [](const NDArray& a) { return ops::slogdet(a).second; }},
      {2, [](const NDArray& a) { return ops::matrix_determinant(a); }},
      {0, [&](const NDArray& a) { return ops::solve(a, ops::stop_gradient(weighted(a))); }},
      {0, [&](const NDArray& a) { return ops::lstsq(a, ops::stop_gradient(weighted(a))); }},
      {0, [&](const NDArray& a) { return ops::matrix_inverse(a) * ops::stop_gradient(weighted(a)); }},
      {0, [&](const NDArray& a) { return ops::pinv(a) * ops::stop_gradient(weighted(a)); }},
      {1, [](const NDArray& a) { return ops::matrix_norm(a); }}};
  const NDArray a = of({4, 1, 1, 2}).reshape({2, 2});
  for (const auto& [type, huge] :
       {std::pair(FLOAT16, 0x1p10), {BFLOAT16, 0x1p80}, {FLOAT32, 0x1p80}, {FLOAT64, 0x1p600}}) {
    for (int n = 0; const auto& [degree, function] : functions) {
      const NDArray wanted = slope(function, a);
      for (const double scale : {huge, 1 / huge}) {
        const NDArray got = slope(function, (a * scale).cast(type)).cast(FLOAT64) * std::pow(scale, 1 - degree);
        EXPECT_LE(ops::reduce_norm2(got - wanted).e<double>(),
                  (sizeOf(type) == 2 ? 0.03 : 1e-5) * ops::reduce_norm2(wanted).e<double>())
            << "function " << n << " in " << type << " at " << scale;
      }
      ++n;
    }
  }
}

void anUnusedRowSpoilsNoGradient() {
  const Function nested = [](const NDArray& x) { return ops::reduce_logsumexp(ops::reduce_logsumexp(x, {1})); };
  EXPECT_TRUE(holds(slope(nested, of({-kInf, -kInf, 1, 1}).reshape({2, 2})), {0, 0, 0.5, 0.5}));
  EXPECT_TRUE(holds(slope([](const NDArray& x) { return ops::logaddexp(ops::logaddexp(x, x), 1); }, of({-kInf})), {0}));
  for (const double ord : {0.125, 0.5, 1.0, 1.5, 2.0, 3.0}) {
    const Function norms = [&](const NDArray& x) { return ops::vector_norm(x, ord, {1}); };
    EXPECT_TRUE(isNear(slope(norms, of({0, 0, 0, 2}).reshape({2, 2})), {0, 0, 0, 1}, 1e-15)) << ord;
  }
}

void aSingularMatrixSpoilsNoOther() {
  const NDArray regular = of({4, 1, 1, 2}).reshape({2, 2});
  const std::vector<Function> functions{[](const NDArray& a) { return ops::slogdet(a).second; },
                                        [](const NDArray& a) { return ops::matrix_determinant(a); },
                                        [](const NDArray& a) { return ops::lu(a).first; },
                                        [](const NDArray& a) { return ops::qr(a).first; },
                                        [](const NDArray& a) { return std::get<0>(ops::svd(a)); },
                                        [](const NDArray& a) { return ops::eigh(a).second; },
                                        [](const NDArray& a) { return ops::pinv(a); }};
  for (int n = 0; const Function& function : functions) {
    for (const double filling : {0, 1}) {
      SCOPED_TRACE(::testing::Message() << "function " << n << " beside a matrix of " << filling);
      const NDArray batch = ops::stack({ops::zeros_as(regular) + filling, regular}, 0);
      const std::vector<double> wanted = slope(function, regular).toVector<double>();
      const NDArray ofSecond = slope([&](const NDArray& a) { return function(a).slice({1}); }, batch);
      EXPECT_TRUE(isNear(ofSecond.slice({0}), {0}, 0));
      EXPECT_TRUE(isNear(ofSecond.slice({1}), wanted, 1e-12));
      EXPECT_TRUE(isNear(slope(function, batch).slice({1}), wanted, 1e-12));
    }
    ++n;
  }
  EXPECT_TRUE(holds(slope(functions[0], ops::zeros_as(regular)), {kNaN, kNaN, kNaN, kNaN}));
}

void sixteenBitGradientsAddUpInFloat32() {
  const std::vector<Function> uses{[](const NDArray& w) { return w * 1; },
                                   [](const NDArray& w) { return w.slice({1}) + w.slice({0}); },
                                   [](const NDArray& w) { return ops::gather(w, vectorOf<int64_t>({1, 0})); }};
  for (const Function& use : uses) {
    const Function often = [&](const NDArray& w) {
      std::vector<NDArray> terms;
      terms.reserve(600);
      for (int i = 0; i < 600; ++i) terms.push_back(use(w));
      return ops::stack(terms, 0);
    };
    EXPECT_TRUE(identical(slope(often, of({1, 1}, BFLOAT16)), of({600, 600}, BFLOAT16)));
  }
  const NDArray w = of({1}, BFLOAT16);
  EXPECT_TRUE(holds(slope([](const NDArray& x) { return x.broadcastTo({600}); }, w), {600}));
  EXPECT_TRUE(holds(slope([](const NDArray& x) { return ops::tile(x, {600}); }, w), {600}));
  EXPECT_TRUE(
      holds(slope([](const NDArray& x) { return ops::gather(x, NDArrayFactory::zeros({600}, INT64)); }, w), {600}));
}

// The mean of the draws is alpha, and that of their logarithms is digamma(alpha).
void gammaDrawsAreReparameterised() {
  for (const double alpha : {0.25, 3.0, 500.0}) {
    const auto meanOf = [&](const Function& function) {
      return slope(
          [&](const NDArray& a) {
            return ops::reduce_mean(function(ops::random_gamma({7, 0}, a, 1, {4000}, FLOAT64)));
          },
          of({alpha}));
    };
    EXPECT_TRUE(isNear(meanOf([](const NDArray& x) { return x; }), {1}, 0.1));
    EXPECT_TRUE(
        isNear(meanOf([](const NDArray& x) { return ops::log(x); }), {ops::polygamma(1, alpha).e<double>()}, 0.06));
  }
  const NDArray alpha = of({0.5, 2, 30});
  const Function draws = [](const NDArray& a) { return ops::random_gamma({7, 0}, a, 3, {3}, FLOAT64); };
  const NDArray p = ops::igamma(alpha, draws(alpha) / 3);
  const NDArray wanted = slope([&](const NDArray& a) { return 3 * ops::gammaincinv(a, p); }, alpha);
  EXPECT_TRUE(isNear(slope(draws, alpha), wanted.toVector<double>(), 1e-12));
}

}  // namespace

std::vector<Case> derivativeCases() {
  return {TND_CASE(incompleteFunctionsTakeAnyParameters),
          TND_CASE(incompleteFunctionsGiveTheirLimits),
          TND_CASE(tailsKeepTheirDerivatives),
          TND_CASE(polesThatCancelLeaveADerivative),
          TND_CASE(aSaturatedSoftmaxKeepsItsGradient),
          TND_CASE(aQuantileThatRoundsToOneKeepsItsGradient),
          TND_CASE(densitiesHaveSlopesAtTheirEnds),
          TND_CASE(secondDerivativesVanishWhereFirstOnesDo),
          TND_CASE(noStepOfARuleOverflows),
          TND_CASE(decompositionsHaveGradientsAtAnyScale),
          TND_CASE(anUnusedRowSpoilsNoGradient),
          TND_CASE(aSingularMatrixSpoilsNoOther),
          TND_CASE(sixteenBitGradientsAddUpInFloat32),
          TND_CASE(gammaDrawsAreReparameterised)};
}

}  // namespace tandem::testing

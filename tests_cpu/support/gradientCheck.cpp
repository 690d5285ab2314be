// Checks a record's gradient, and the gradient of that, against central differences in float64. Each check is of one
// input's derivative along a random direction, with random weights on the outputs.
#include <map>
#include <set>

#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Arrays = std::vector<NDArray>;

struct Range {
  double low = -2;
  double high = 2;
};

constexpr Range kPositive{0.3, 3};
constexpr Range kUnit{0.1, 0.9};
// The record's own values, which suit the op.
constexpr Range kAsGiven{0, 0};

// By input. The last range also serves the inputs after it.
const std::map<std::string, std::vector<Range>>& domains() {
  static const auto kDomains = [] {
    std::map<std::string, std::vector<Range>> all{{"acosh", {{1.2, 3}}},
                                                  {"zeta", {{1.5, 3}, kPositive}},
                                                  {"betainc", {kPositive, kPositive, kUnit}},
                                                  {"betaincinv", {kPositive, kPositive, kUnit}},
                                                  {"gammaincinv", {kPositive, kUnit}},
                                                  {"gammainccinv", {kPositive, kUnit}},
                                                  {"multigammaln", {{3, 6}}},
                                                  {"riemann_zeta", {{-4, 0.5}}},
                                                  {"tan", {{-1.2, 1.2}}},
                                                  {"polygamma", {{2, 2}, kPositive}},
                                                  {"random_uniform", {{-2, 0}, kPositive}}};
    for (const char* op : {"sqrt",     "rsqrt",         "cbrt",        "log",           "log2",        "log10",
                           "log1p",    "lgamma",        "digamma",     "digamma_bp",    "gamma",       "lbeta",
                           "log_poch", "xlogy",         "xlog1py",     "igamma",        "igammac",     "pow",
                           "pow_bp",   "divide",        "divide_bp",   "reciprocal",    "floormod",    "fmod",
                           "floordiv", "floordiv_ieee", "truncatediv", "random_normal", "random_gamma"})
      all[op] = {kPositive};
    for (const char* op : {"quantile", "percentile", "nanquantile", "nanpercentile"}) all[op] = {{}, kAsGiven};
    for (const char* op :
         {"batch_norm", "adam_update", "adamw_update", "rmsprop_update", "adagrad_update", "cross_entropy", "nll_loss"})
      all[op] = {{}, {}, kPositive};
    all["kl_div"] = {{}, kPositive};
    for (const char* op : {"asin", "acos", "atanh", "erfinv", "ndtri", "logit"}) all[op] = {kUnit};
    for (const char* op : {"cholesky", "lu", "solve", "triangular_solve", "matrix_inverse", "matrix_determinant",
                           "slogdet", "qr", "svd", "svdvals", "eigh", "eigvalsh", "pinv", "lstsq", "logspace"})
      all[op] = {kAsGiven};
    return all;
  }();
  return kDomains;
}

// What docs/gradients.md lists as having no gradient.
bool hasNone(const std::string& op, const OpCall& call, size_t input) {
  const NDArray& a = call.inputs[0];
  if (op == "lu") return a.sizeAt(-1) != a.sizeAt(-2);
  if (op == "svd") return call.b[0] && a.sizeAt(-1) != a.sizeAt(-2);
  if (op == "qr") return call.b[0] ? a.sizeAt(-1) != a.sizeAt(-2) : a.sizeAt(-1) > a.sizeAt(-2);
  return op.starts_with("unique") || op == "logspace" || (op.ends_with("ntile") && input == 1) ||
         (input == 0 && (op == "polygamma" || op == "zeta"));
}

// The inputs whose gradients have no gradients in turn.
bool hasNoSecond(const std::string& op, size_t input) {
  const std::set<std::string> ofFirst{"igamma", "igammac", "gammaincinv", "gammainccinv", "riemann_zeta"};
  return op.starts_with("betainc") ? input < 2 : input == 0 && ofFirst.contains(op);
}

NDArray uniform(const Shape& extents, Range range, Random& random) {
  std::vector<long double> values(ShapeInfo(FLOAT64, extents).length());
  for (long double& value : values)
    value = range.low + (range.high - range.low) * std::generate_canonical<double, 53>(random);
  NDArray array = NDArrayFactory::empty(extents, FLOAT64);
  setElements(array, values);
  return array;
}

NDArray weightedSum(const Arrays& arrays, const Arrays& weights) {
  NDArray sum = NDArrayFactory::scalar(0.0);
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (isFloat(arrays[i].dataType())) sum = sum + ops::reduce_sum(arrays[i] * weights[i]);
  }
  return sum;
}

Arrays gradientOf(const std::function<NDArray(const Arrays&)>& function, const Arrays& at,
                  const std::vector<size_t>& inputs) {
  Tape tape;
  Arrays sources;
  for (const size_t input : inputs) tape.watch(sources.emplace_back(at[input]));
  // The sources take part, so that the tape follows the target even where the function is constant.
  NDArray target = function(at);
  for (const NDArray& source : sources) target = target + ops::reduce_sum(source * 0);
  return tape.gradient(target, sources);
}

}  // namespace

void RecordTest::checkGradient() {
  const OpDeclaration& op = OpRegistry::get(record_.name).declaration();
  const bool hasGradient = OpRegistry::get(record_.name).hasGradient();
  if (op.name == "stop_gradient") {
    EXPECT_TRUE(holds(grad([](const NDArray& x) { return ops::stop_gradient(x); })(1.0), {0}));
    return;
  }
  const auto found = domains().find(op.name);
  const std::vector<Range> ranges = found != domains().end() ? found->second : std::vector<Range>(1);
  int checked = 0;
  const DataType type = record_.types.contains(FLOAT64) ? FLOAT64 : INT32;
  forEachCall({{}, {0}, {5}, {3, 4}, {2, 3, 3}}, {type}, [&](OpCall call) {
    std::vector<size_t> variables;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      NDArray& input = call.inputs[i];
      if (input.dataType() != FLOAT64) continue;
      const Range range = ranges[std::min(i, ranges.size() - 1)];
      input = inLayout(range.high == 0 && range.low == 0 ? input.dup() : uniform(input.shape(), range, random_),
                       anyLayout());
      variables.push_back(i);
    }
    const auto isOf = [](DataType wanted) { return [=](const NDArray& x) { return x.dataType() == wanted; }; };
    if (!hasGradient && !op.name.starts_with("unique") && op.name != "logspace") {
      // An op without a gradient must have no use for one.
      if (variables.empty()) return;
      for (const Expected& output : record_.reference(record_.calls({3, 4}, type, random_)[0]))
        EXPECT_FALSE(isFloat(output.type));
      return;
    }
    const Arrays outputs = record_.evaluate(call);
    if (!std::ranges::any_of(outputs, isOf(FLOAT64))) return;
    const auto randomLike = [&](Arrays arrays) {
      for (NDArray& array : arrays) array = uniform(array.shape(), {}, random_);
      return arrays;
    };
    const Arrays weights = randomLike(outputs);
    const auto loss = [&](const Arrays& inputs) {
      OpCall moved = call;
      moved.inputs = inputs;
      Arrays results = record_.evaluate(moved);
      // Its running statistics are constants to a tape.
      if (op.name == "batch_norm_training") results.resize(1);
      // The signs of these vectors are arbitrary, and differ between precisions.
      for (NDArray& result : results) result = op.name == "svd" || op.name == "eigh" ? ops::square(result) : result;
      return weightedSum(results, weights);
    };
    if (!std::isfinite(loss(call.inputs).e<double>()) && call.inputs[0].lengthOf() < 2) return;

    std::erase_if(variables, [&](size_t input) {
      // Its gradient is that of the quantile, which the same seed does not follow. derivativeCases.cpp checks it.
      if (op.name == "random_gamma" && input == 0) return true;
      if (!hasNone(op.name, call, input)) return false;
      if (outputs[0].isEmpty()) return true;
      EXPECT_ERROR(BAD_ARGUMENTS, op.name + ": it has no gradient", gradientOf(loss, call.inputs, {input}));
      return true;
    });
    if (variables.empty()) return;
    const auto compare = [&](const std::function<NDArray(const Arrays&)>& function, const std::vector<size_t>& by,
                             const char* what) {
      const Arrays together = gradientOf(function, call.inputs, by);
      for (size_t n = 0; n < by.size(); ++n) {
        const NDArray& x = call.inputs[by[n]];
        const NDArray direction = uniform(x.shape(), {-1, 1}, random_);
        const auto movedBy = [&](double step) {
          Arrays inputs = call.inputs;
          inputs[by[n]] = x + step * direction;
          return function(inputs).e<double>();
        };
        const double wanted = (movedBy(1e-6) - movedBy(-1e-6)) / 2e-6;
        for (const NDArray& gradient : {together[n], gradientOf(function, call.inputs, {by[n]})[0]}) {
          ASSERT_EQ(gradient.shape(), x.shape());
          EXPECT_NEAR(weightedSum({gradient}, {direction}).e<double>(), wanted,
                      1e-6 * (1 + std::abs(wanted) + std::abs(movedBy(0)) / 100))
              << what << " for input " << by[n];
        }
        ++checked;
      }
    };
    compare(loss, variables, "the gradient");
    const Arrays gradients = gradientOf(loss, call.inputs, variables);
    const Arrays mixture = randomLike(gradients);
    const auto slope = [&](const Arrays& inputs) { return weightedSum(gradientOf(loss, inputs, variables), mixture); };
    std::vector<size_t> twice = variables;
    std::erase_if(twice, [&](size_t input) {
      if (!hasNoSecond(op.name, input) || outputs[0].isEmpty()) return hasNoSecond(op.name, input);
      EXPECT_ERROR(BAD_ARGUMENTS, "it has no gradient", gradientOf(slope, call.inputs, {input}));
      return true;
    });
    if (!twice.empty()) compare(slope, twice, "its gradient");

    // Other dtypes get a gradient of their own, and not one of float64.
    if (op.name.starts_with("random_")) return;
    Arrays singles = call.inputs;
    for (const size_t input : variables) singles[input] = singles[input].cast(FLOAT32);
    for (size_t n = 0; const NDArray& gradient : gradientOf(loss, singles, variables)) {
      EXPECT_EQ(gradient.dataType(), FLOAT32);
      EXPECT_LE(ops::reduce_norm2(gradient - gradients[n]).e<double>(),
                1e-3 * (1 + ops::reduce_norm2(gradients[n]).e<double>()));
      ++n;
    }
  });
  EXPECT_EQ(checked > 0, hasGradient);
}

}  // namespace tandem::testing

// Checks a record's gradient, and the gradient of that, against central differences in double precision. Each check is
// of one input's derivative along a random direction, with random weights on the outputs.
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
    all["istft"] = {{}, kPositive};
    all["kl_div"] = {{}, kPositive};
    for (const char* op : {"asin", "acos", "atanh", "erfinv", "ndtri", "logit"}) all[op] = {kUnit};
    for (const char* op :
         {"cholesky", "lu", "solve", "triangular_solve", "matrix_inverse", "matrix_determinant", "slogdet", "qr", "svd",
          "svdvals", "eigh", "eigvalsh", "pinv", "lstsq", "eig", "eigvals", "logspace"})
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

NDArray uniform(const NDArray& like, Range range, Random& random) {
  const bool hasParts = isComplex(like.dataType());
  std::vector<long double> values(like.lengthOf() * (hasParts ? 2 : 1));
  for (long double& value : values)
    value = range.low + (range.high - range.low) * std::generate_canonical<double, 53>(random);
  NDArray array = NDArrayFactory::empty(like.shape(), hasParts ? COMPLEX128 : FLOAT64);
  setElements(array, values);
  return array;
}

bool isDouble(const NDArray& x) { return partTypeOf(x.dataType()) == FLOAT64; }

NDArray weightedSum(const Arrays& arrays, const Arrays& weights) {
  NDArray sum = NDArrayFactory::scalar(0.0);
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (isFloat(arrays[i].dataType())) sum = sum + ops::reduce_sum(arrays[i] * weights[i]);
    if (isComplex(arrays[i].dataType())) sum = sum + ops::real(ops::reduce_sum(arrays[i] * ops::conj(weights[i])));
  }
  return sum;
}

// Leaves out what is arbitrary, and differs between precisions: the signs or phases of vectors, and eigenvalues' order.
Arrays withoutArbitraryParts(const std::string& op, Arrays results) {
  // Its running statistics are constants to a tape.
  if (op == "batch_norm_training") return {results[0]};
  if (op == "eigvals") return {ops::reduce_sum(ops::exp(results[0]), {-1})};
  if (op == "eig")
    return {ops::reduce_sum(ops::square(ops::abs(results[1])) * ops::expand_dims(ops::exp(results[0]), {-2}), {-1})};
  for (NDArray& result : results) result = op == "svd" || op == "eigh" ? ops::real(result * ops::conj(result)) : result;
  return results;
}

Arrays gradientOf(const std::function<NDArray(const Arrays&)>& function, const Arrays& at,
                  const std::vector<size_t>& inputs) {
  Tape tape;
  Arrays sources;
  for (const size_t input : inputs) tape.watch(sources.emplace_back(at[input]));
  // The sources take part, so that the tape follows the target even where the function is constant.
  NDArray target = function(at);
  for (const NDArray& source : sources) target = target + ops::real(ops::reduce_sum(source * 0));
  return tape.gradient(target, sources);
}

}  // namespace

void RecordTest::checkGradient(bool ofComplex) {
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
    if (ofComplex)
      call = withImaginaryParts(record_, call, [&](const NDArray& x) { return uniform(x, {-0.05, 0.05}, random_); });
    std::vector<size_t> variables;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      NDArray& input = call.inputs[i];
      if (!isDouble(input)) continue;
      const Range range = ranges[std::min(i, ranges.size() - 1)];
      input = inLayout(range.high == 0 && range.low == 0 ? input.dup() : uniform(input, range, random_), anyLayout());
      variables.push_back(i);
    }
    if (!hasGradient && !op.name.starts_with("unique") && op.name != "logspace") {
      // An op without a gradient must have no use for one.
      if (variables.empty()) return;
      for (const Expected& output : record_.reference(record_.calls({3, 4}, type, random_)[0]))
        EXPECT_FALSE(isInexact(output.type));
      return;
    }
    const Arrays outputs = withoutArbitraryParts(op.name, record_.evaluate(call));
    if (!std::ranges::any_of(outputs, isDouble)) return;
    const auto randomLike = [&](Arrays arrays) {
      for (NDArray& array : arrays) array = uniform(array, {}, random_);
      return arrays;
    };
    const Arrays weights = randomLike(outputs);
    const auto loss = [&](const Arrays& inputs) {
      OpCall moved = call;
      moved.inputs = inputs;
      return weightedSum(withoutArbitraryParts(op.name, record_.evaluate(moved)), weights);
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
        const NDArray direction = uniform(x, {-1, 1}, random_);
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
    for (const size_t input : variables)
      singles[input] = singles[input].cast(isComplex(singles[input].dataType()) ? COMPLEX64 : FLOAT32);
    for (size_t n = 0; const NDArray& gradient : gradientOf(loss, singles, variables)) {
      EXPECT_EQ(gradient.dataType(), singles[variables[n]].dataType());
      EXPECT_LE(ops::reduce_norm2(gradient - gradients[n]).e<double>(),
                1e-3 * (1 + ops::reduce_norm2(gradients[n]).e<double>()));
      ++n;
    }
  });
  EXPECT_EQ(checked > 0, hasGradient);
}

}  // namespace tandem::testing

// The records of the losses.
#include <algorithm>
#include <numeric>

#include "tests_cpu/records/networks.h"

namespace tandem::testing {
namespace {

std::string anyReduction(Random& random) { return std::array{"none", "mean", "sum"}[below(random, 3)]; }

// The mean divides by `count`.
Results reduce(const std::string& name, const OpCall& call, const Shape& extents, const std::vector<Scaled>& terms,
               Value count) {
  const DataType type = call.inputs[0].dataType();
  if (call.s[0] == "none")
    return {bounded(name, extents, type, [&](const Coords& at) { return terms[Table::placeOf(extents, at)]; })};
  const Value divisor = call.s[0] == "sum" ? 1 : call.s[0] == "mean" ? count : extents.size() > 0 ? extents[0] : 1;
  Scaled total{0};
  for (const Scaled& term : terms) total = {total.value + term.value, total.scale + term.scale};
  return {bounded(name, {}, type, [&](const Coords&) { return Scaled{total.value / divisor, total.scale / divisor}; })};
}

// `term` gets an element of each input, and 1 for those that the call lacks.
OpRecord pointwise(const std::string& name, void (*complete)(OpCall&, Random&),
                   Scaled (*term)(const Values&, const OpCall&)) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    Calls all(2);
    for (OpCall& call : all) {
      call = {.inputs = {uniformArray(extents, type, random, -4, 2), uniformArray(extents, type, random, 0, 1)},
              .s = {anyReduction(random)}};
      if (complete != nullptr) complete(call, random);
    }
    return all;
  };
  const auto reference = [=](const OpCall& call) {
    const NDArray& x = call.inputs[0];
    std::vector<Values> inputs(4, Values(x.lengthOf(), 1));
    std::ranges::transform(call.inputs, inputs.begin(),
                           [&](const NDArray& input) { return elementsOf(input.broadcastTo(x.shape())); });
    std::vector<Scaled> terms(x.lengthOf());
    for (size_t n = 0; n < terms.size(); ++n)
      terms[n] = term({inputs[0][n], inputs[1][n], inputs[2][n], inputs[3][n]}, call);
    return reduce(name, call, x.shape(), terms, x.lengthOf());
  };
  return summingRecord(name, calls, reference);
}

Scaled huber(const Values& v, const OpCall& call) {
  const Value size = std::abs(v[0] - v[1]);
  return {size < call.t[0] ? size * size / 2 : call.t[0] * (size - call.t[0] / 2.0L)};
}

void addWeights(OpCall& call, Random& random) {
  const NDArray x = call.inputs[0];
  for (int64_t count = below(random, 3); count > 0; --count)
    call.inputs.push_back(uniformArray(x.rankOf() > 0 ? Shape{x.sizeAt(-1)} : Shape{}, x.dataType(), random, 0, 3));
}

Scaled logistic(const Values& v, const OpCall& /*call*/) {
  return {-v[2] * (v[3] * v[1] * std::log(sigmoidOf(v[0])) + (1 - v[1]) * std::log(sigmoidOf(-v[0])))};
}

Scaled divergence(const Values& v, const OpCall& call) {
  const Value p = call.b[0] ? std::exp(v[1]) : v[1];
  const Value logarithm = call.b[0] ? v[1] : std::log(v[1]);
  return p == 0 ? Scaled{0} : Scaled{p * (logarithm - v[0]), p * (std::abs(logarithm) + std::abs(v[0]))};
}

// Class 1 is ignored in some calls. The first target always counts.
OpCall drawClasses(bool takesLogits, Size size, DataType type, Random& random) {
  const int64_t classes = byChance(random) ? between(random, 2, 4) : between(random, 16, bySize(size, 18, 70, 300));
  const int64_t rank = size == Size::SMALL ? between(random, 1, 3) : between(random, 2, 3);
  const int64_t batch = size == Size::EMPTY ? 0 : bySize(size, 2, 9, 90);
  const Shape extents = std::array{Shape{classes}, Shape{batch, classes}, Shape{batch, classes, 2}}[rank - 1];
  const Shape labels = std::array{Shape{}, Shape{batch}, Shape{batch, 2}}[rank - 1];
  const bool isSoft = takesLogits && below(random, 3) == 0;
  bool isFirst = true;
  OpCall call{.inputs = {uniformArray(extents, type, random, -9, 9),
                         isSoft ? uniformArray(extents, type, random, 0, 1)
                                : drawn(labels, byChance(random) ? INT64 : INT16,
                                        [&] { return std::exchange(isFirst, false) ? 0 : below(random, classes); })},
              .i = {!isSoft && byChance(random) ? 1 : -100},
              .s = {anyReduction(random)}};
  if (byChance(random)) call.inputs.push_back(uniformArray({classes}, type, random, 0.1, 2));
  if (takesLogits) call.t = {byChance(random) ? 0 : 0.25};
  return call;
}

Results classLoss(const std::string& name, const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Coords axis{x.rankOf() > 1 ? 1 : 0};
  const int64_t classes = x.sizeAt(axis[0]);
  const Groups rows(x, axis);
  const bool isSoft = isFloat(call.inputs[1].dataType());
  const Values targets = elementsOf(call.inputs[1]);
  const Values weights = call.inputs.size() > 2 ? elementsOf(call.inputs[2]) : Values(classes, 1);
  const Value smoothing = call.t.empty() ? 0 : call.t[0];
  std::vector<Scaled> terms;
  Value count = 0;
  for (size_t row = 0; row < rows.count(); ++row) {
    const Values logits = rows.values(row);
    const auto top = std::ranges::max_element(logits);
    Value rest = 0;
    for (const Value& logit : logits) rest += &logit == &*top ? 0 : std::exp(logit - *top);
    Total total;
    const bool counts = isSoft || targets[row] != call.i[0];
    for (int64_t c = 0; c < classes && counts; ++c) {
      const Value share =
          (isSoft ? targets[rows.places(row)[c]] : Value(targets[row] == c)) * (1 - smoothing) + smoothing / classes;
      total.add(share * weights[c] * (name == "nll_loss" ? -logits[c] : *top - logits[c] + std::log1p(rest)));
    }
    count += isSoft ? 1 : counts ? weights[static_cast<size_t>(targets[row])] : 0;
    terms.push_back({total.sum, total.size});
  }
  return reduce(name, call, rows.shape(false), terms, count);
}

Calls similarityCalls(const Shape& given, DataType type, Random& random) {
  const Shape extents = given.size() > 0 ? given : Shape{1};
  Calls calls;
  for (const Shape& other : {extents, Shape{extents.end()[-1]}})
    calls.push_back({.inputs = {uniformArray(extents, type, random), uniformArray(other, type, random)},
                     .t = {0.25},
                     .i = {below(random, std::ssize(extents))}});
  return calls;
}

Results cosineSimilarity(const OpCall& call) {
  const Groups xs(call.inputs[0], call.i);
  const Groups ys(call.inputs[1].broadcastTo(call.inputs[0].shape()), call.i);
  const auto dot = [](const Values& a, const Values& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
  };
  const auto lengthOf = [&](const Values& a) { return std::max<Value>(std::sqrt(dot(a, a)), call.t[0]); };
  size_t group = 0;
  return {bounded("cosine_similarity", xs.shape(false), call.inputs[0].dataType(), [&](const Coords&) {
    const Values x = xs.values(group);
    const Values y = ys.values(group++);
    return Scaled{dot(x, y) / lengthOf(x) / lengthOf(y), 1};
  })};
}

}  // namespace

std::vector<OpRecord> lossRecords() {
  return {
      pointwise("mse_loss", nullptr,
                [](const Values& v, const OpCall&) { return Scaled{(v[0] - v[1]) * (v[0] - v[1])}; }),
      pointwise("l1_loss", nullptr, [](const Values& v, const OpCall&) { return Scaled{std::abs(v[0] - v[1])}; }),
      pointwise(
          "huber_loss", [](OpCall& call, Random&) { call.t = {1.5}; }, huber),
      pointwise("binary_cross_entropy_with_logits", addWeights, logistic),
      pointwise(
          "kl_div",
          [](OpCall& call, Random& random) {
            call.b = {byChance(random)};
            if (below(random, 4) == 0) call.s = {"batchmean"};
          },
          divergence),
      summingRecord("cross_entropy", drawnCalls(4, std::bind_front(drawClasses, true)),
                    std::bind_front(classLoss, "cross_entropy")),
      summingRecord("nll_loss", drawnCalls(2, std::bind_front(drawClasses, false)),
                    std::bind_front(classLoss, "nll_loss")),
      summingRecord("cosine_similarity", similarityCalls, cosineSimilarity),
  };
}

}  // namespace tandem::testing

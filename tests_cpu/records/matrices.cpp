// Every product is checked against one plain loop over all the combinations of its labels.
#include <algorithm>
#include <map>
#include <numbers>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

// The axes of each operand and of the result, by letter, and the arguments that ask for that. Digit 1 has extent 1.
struct Pattern {
  std::vector<std::string> operands;
  std::string result;
  Coords i{};
  std::string equation{};
};

int64_t extentOf(char label, const Shape& extents) {
  const int64_t length = ShapeInfo(BOOL, extents).length();
  const int64_t limits[] = {length > 10000 ? 70 : 19, length > 10000 ? 37 : 9, 18, 3};
  const int place = (label - 'i' + 64) % 4;
  if (label == '1' || extents.size() == 0) return 1;
  return label < 'i' ? 2 + label % 2 : std::min(extents[extents.size() - 1 - place % extents.size()], limits[place]);
}

Expected summedProducts(const OpCall& call, const Pattern& pattern, const std::string& op) {
  std::map<char, int64_t> sizes{{'1', 1}};
  for (size_t n = 0; n < call.inputs.size(); ++n) {
    for (int axis = 0; axis < call.inputs[n].rankOf(); ++axis)
      sizes[pattern.operands[n][axis]] = call.inputs[n].sizeAt(axis);
  }
  Shape all;
  for (const auto& [label, size] : sizes) all.push_back(size);
  // For each combination of the labels, the place in an array that has these axes.
  const auto placesIn = [&](const std::string& labels) {
    Shape strides = all;
    std::ranges::fill(strides, 0);
    int64_t step = 1;
    for (auto label = labels.rbegin(); label != labels.rend(); step *= sizes[*label++])
      strides[std::distance(sizes.begin(), sizes.find(*label))] += step;
    return offsetsOf(NDArray(DataBuffer::create(step), ShapeInfo::strided(BOOL, all, strides)));
  };
  const DataType type = op == "trace" ? sumType(commonType(call)) : commonType(call);
  Shape extents;
  for (const char label : pattern.result) extents.push_back(sizes[label]);
  const Coords targets = placesIn(pattern.result);
  Values terms(targets.size(), call.t.empty() ? 1 : call.t[0]);
  for (size_t n = 0; n < call.inputs.size(); ++n) {
    const Values values = elementsOf(call.inputs[n]);
    for (size_t at = 0; const int64_t place : placesIn(pattern.operands[n])) {
      terms[at] = isFloat(type) ? terms[at] * values[place] : wrapping<std::multiplies<>>(terms[at], values[place]);
      ++at;
    }
  }
  Expected expected{extents, type, Values(ShapeInfo(BOOL, extents).length())};
  Values scales = expected.values;
  for (size_t at = 0; at < terms.size(); ++at) {
    Value& sum = expected.values[targets[at]];
    sum = isFloat(type) ? sum + terms[at] : wrapping<std::plus<>>(sum, terms[at]);
    scales[targets[at]] += std::abs(terms[at]);
  }
  expected = within(expected, op, scales);
  const bool perTerm = op != "trace" && op != "vecdot" && sizeOf(type) > 2 && !scales.empty();
  const size_t roundings = perTerm ? terms.size() / scales.size() + call.inputs.size() - 1 : 1;
  expected.ulps *= static_cast<double>(roundings);
  return expected;
}

OpRecord productRecord(const std::string& name, const std::vector<Pattern>& patterns, DataTypeSet types = kAll) {
  const auto callOf = [=](const Pattern& pattern, const std::function<NDArray(const std::string&)>& make) {
    OpCall call{.i = pattern.i};
    for (const std::string& labels : pattern.operands) call.inputs.push_back(make(labels));
    if (name == "einsum") call.s = {pattern.equation};
    if (name == "matmul" && pattern.i == Coords{1, 1}) call.t = {-2};
    return call;
  };
  const auto isOf = [](const OpCall& call, const Pattern& pattern) {
    return call.i == pattern.i && (call.s.empty() || call.s[0] == pattern.equation) &&
           std::ranges::equal(call.inputs, pattern.operands, {}, &NDArray::rankOf,
                              [](const std::string& labels) { return static_cast<int>(labels.size()); });
  };
  return {name,
          [=](const Shape& extents, DataType type, Random& random) {
            Calls calls(patterns.size());
            std::ranges::transform(patterns, calls.begin(), [&](const Pattern& pattern) {
              return callOf(pattern, [&](const std::string& labels) {
                Shape shape;
                for (const char label : labels) shape.push_back(extentOf(label, extents));
                const bool isFew = isFloat(type) && pattern.operands.size() > 2;
                return isFew ? drawn(shape, type, [&] { return (below(random, 201) - 100) / 130.0L; })
                             : randomArray(shape, type, random, !isFloat(type));
              });
            });
            return calls;
          },
          [=](const OpCall& call) -> Results {
            return {summedProducts(
                call, *std::ranges::find_if(patterns, [&](const Pattern& p) { return isOf(call, p); }), name)};
          },
          types, true};
}

Calls linearCalls(const Shape& extents, DataType type, Random& random) {
  const auto draw = [&](const Shape& shape) {
    return isFloat(type) ? drawn(shape, type, [&] { return (below(random, 201) - 100) / 130.0L; })
                         : randomArray(shape, type, random);
  };
  const int64_t m = extentOf('j', extents);
  const int64_t k = extentOf('k', extents);
  const int64_t n = extentOf('i', extents);
  Calls calls{{.inputs = {draw({m, k}), draw({n, k})}},
              {.inputs = {draw({k}), draw({n, k}), draw({n})}},
              {.inputs = {draw({m, k}), draw({k}), draw({}), draw({m})}}};
  for (const char* activation : {"none", "relu", "gelu", "gelu_tanh", "silu"}) {
    calls.push_back({.inputs = {draw({2, m, k}), draw({n, k}), draw({n}), draw({m, n})}, .s = {activation}});
    if (!isFloat(type)) break;
  }
  return calls;
}

Value activated(const std::string& name, Value x) {
  if (name == "relu") return std::max<Value>(x, 0);
  if (name == "gelu") return x * std::erfc(-x / std::sqrt(2.0L)) / 2;
  if (name == "gelu_tanh")
    return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi_v<Value>) * (x + 0.044715L * x * x * x))) / 2;
  return name == "silu" ? x / (1 + std::exp(-x)) : x;
}

Results linear(const OpCall& call) {
  const DataType type = commonType(call);
  const NDArray& weight = call.inputs[1];
  const int64_t k = weight.sizeAt(-1);
  const int64_t n = weight.rankOf() == 2 ? weight.sizeAt(0) : 1;
  Coords extents = coordsOf(call.inputs[0].shape());
  extents.pop_back();
  if (weight.rankOf() == 2) extents.push_back(n);
  Expected expected{Shape(extents), type, Values(ShapeInfo(BOOL, Shape(extents)).length())};
  const auto term = [&](size_t i) {
    return i < call.inputs.size() ? promotedElements(call.inputs[i], type, expected.extents) : expected.values;
  };
  const Values x = elementsOf(call.inputs[0]);
  const Values w = elementsOf(weight);
  const Values bias = term(2);
  const Values residual = term(3);
  const auto add = [&](Value p, Value q) { return isFloat(type) ? p + q : wrapping<std::plus<>>(p, q); };
  const std::string activation = call.s.empty() ? "none" : call.s[0];
  Values scales;
  for (int64_t at = 0; at < std::ssize(bias); ++at) {
    Value sum = bias[at];
    scales.push_back(std::abs(sum) + std::abs(residual[at]));
    for (int64_t i = 0; i < k; ++i) {
      const auto [p, q] = std::pair(x[at / n * k + i], w[at % n * k + i]);
      sum = add(sum, isFloat(type) ? p * q : wrapping<std::multiplies<>>(p, q));
      scales.back() += std::abs(p * q);
    }
    expected.values[at] = add(activated(activation, sum), residual[at]);
  }
  expected = within(expected, "linear", scales);
  // The terms, the bias and the residual, and the bound of gelu.
  if (sizeOf(type) > 2) expected.ulps *= static_cast<double>(k + 2 + (activation == "none" ? 0 : 8));
  return {expected};
}

Calls crossCalls(const Shape& extents, DataType type, Random& random) {
  const auto draw = [&](const Shape& shape) { return randomArray(shape, type, random, !isFloat(type)); };
  return {{.inputs = {draw(joined(extents, {3})), draw({3})}, .i = {-1}},
          {.inputs = {draw(joined({3}, extents)), draw(joined({3}, extents))}, .i = {0}}};
}

Results cross(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const Table left(x);
  const Table right(call.inputs[1].broadcastTo(x.shape()));
  const int axis = axisOf(call.i[0], x.rankOf());
  Values scales;
  const Expected expected = tabulate(x.shape(), x.dataType(), [&](const Coords& at) {
    Coords next = at;
    Coords last = at;
    next[axis] = (at[axis] + 1) % 3;
    last[axis] = (at[axis] + 2) % 3;
    scales.push_back(std::abs(left[next] * right[last]) + std::abs(left[last] * right[next]));
    if (isFloat(x.dataType())) return left[next] * right[last] - left[last] * right[next];
    return wrapping<std::minus<>>(wrapping<std::multiplies<>>(left[next], right[last]),
                                  wrapping<std::multiplies<>>(left[last], right[next]));
  });
  return {within(expected, "cross", scales)};
}

template <bool kOffsets>
Calls matrixCalls(const Shape& extents, DataType type, Random& random) {
  const NDArray x = randomArray(extents.size() < 2 ? joined(extents, {2, 3}) : extents, type, random);
  if (!kOffsets) return {{{x}}};
  return {{.inputs = {x}, .i = {0}},
          {.inputs = {x}, .i = {1}},
          {.inputs = {x}, .i = {-2}},
          {.inputs = {x}, .i = {INT64_MIN}}};
}

Results diagonal(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  Coords rows;
  for (int64_t row = 0; row < x.sizeAt(-2); ++row) {
    if (call.i[0] >= -row && row + call.i[0] < x.sizeAt(-1)) rows.push_back(row);
  }
  Coords extents = coordsOf(x.shape());
  extents.pop_back();
  extents.back() = std::ssize(rows);
  return {gathered(x, extents, [&](Coords at) {
    at.back() = rows[at.back()];
    at.push_back(at.back() + call.i[0]);
    return at;
  })};
}

Results matrixTranspose(const OpCall& call) {
  const auto exchanged = [](Coords at) {
    std::swap(at.back(), at[at.size() - 2]);
    return at;
  };
  return {gathered(call.inputs[0], exchanged(coordsOf(call.inputs[0].shape())), exchanged)};
}

}  // namespace

std::vector<OpRecord> matrixRecords() {
  return {
      productRecord("matmul", {{{"jk", "ki"}, "ji", {0, 0}},
                               {{"kj", "ik"}, "ji", {1, 1}},
                               {{"i", "i"}, "", {0, 0}},
                               {{"ji", "i"}, "j", {0, 1}},
                               {{"k", "lki"}, "li", {0, 0}},
                               {{"ajk", "ik"}, "aji", {0, 1}},
                               {{"kj", "aki"}, "aji", {1, 0}},
                               {{"a1jk", "bkl"}, "abjl", {0, 0}}}),
      productRecord("tensordot", {{{"ijl", "jla"}, "ia"},
                                  {{"i", "j"}, "ij", {0}},
                                  {{"ji", "i"}, "j", {1}},
                                  {{"jai", "ilj"}, "al", {-1, 0, 0, 2}}}),
      productRecord("einsum", {{{"jk", "ki"}, "ij", {}, "jk,ki"},
                               {{"aij", "ajl"}, "lai", {}, "aij, ajl -> lai"},
                               {{"a1ji", "bi"}, "abj", {}, "...ji,...i->...j"},
                               {{"jj"}, "", {}, "jj"},
                               {{"jij"}, "ij", {}, "jij->ij"},
                               {{"ia", "j1"}, "ij", {}, "ia,ja->ij"},
                               {{"ji", "", "ji"}, "ji", {}, "ji,,ji->ji"},
                               {{"ja", "il", "ai", "lb"}, "bj", {}, "ja,il,ai,lb"}}),
      productRecord("vecdot", {{{"ji", "i"}, "j", {-1}}, {{"i1", "ij"}, "j", {0}}, {{"i", "i"}, "", {0}}}, kNumbers),
      productRecord("trace", {{{"jii"}, "j", {0}}, {{"jj"}, "", {0}}}),
      {"linear", linearCalls, linear, kNumbers, true},
      {"cross", crossCalls, cross, kNumbers},
      {"diagonal", matrixCalls<true>, diagonal},
      {"matrix_transpose", matrixCalls<false>, matrixTranspose},
  };
}

}  // namespace tandem::testing

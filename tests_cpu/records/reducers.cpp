// The ops that work on groups of elements: reductions other than sums, scans and normalisations.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

struct Judged {
  Value value;
  Value scale = 0;
};

Value total(const Values& values, const std::function<Value(Value)>& term) {
  // Compensated, as a long double has only 11 bits to spare.
  Value sum = 0;
  Value lost = 0;
  for (const Value value : values) {
    const Value next = sum + term(value);
    lost += std::abs(sum) > std::abs(term(value)) ? (sum - next) + term(value) : (term(value) - next) + sum;
    sum = next;
  }
  return std::isfinite(sum) ? sum + lost : sum;
}

Value meanOf(const Values& x) { return total(x, std::identity()) / x.size(); }
Value sizesOf(const Values& x) {
  return total(x, [](Value v) { return std::abs(v); });
}
Value squaresOf(const Values& x, Value centre) {
  return total(x, [&](Value v) { return (v - centre) * (v - centre); });
}

// A NaN beats every number.
int64_t bestOf(const Values& x, bool greatest) {
  const auto isNan = [](Value v) { return std::isnan(v); };
  if (const auto nan = std::ranges::find_if(x, isNan); nan != x.end()) return nan - x.begin();
  return (greatest ? std::ranges::max_element(x) : std::ranges::min_element(x)) - x.begin();
}

Judged logSumExp(const Values& x) {
  const Value top = x.empty() ? -kInf : x[bestOf(x, true)];
  if (!std::isfinite(top)) return {top};
  return {top + std::log(total(x, [&](Value v) { return std::exp(v - top); })), std::max(1.0L, std::abs(top))};
}

Value varianceOf(const Values& x, const OpCall& call) {
  const Value correction = !call.t.empty() ? call.t[0] : call.b.size() > 1 && call.b[1] ? 1 : 0;
  return squaresOf(x, meanOf(x)) / std::max(x.size() - correction, 0.0L);
}

// Factors near 1, so that long products stay in range.
NDArray factors(const Shape& extents, DataType type, Random& random) {
  if (!isFloat(type)) return drawn(extents, type, [&] { return 2 * below(random, 5) - 3; });
  return drawn(extents, type,
               [&] { return (below(random, 8) == 0 ? -1 : 1) * std::exp((below(random, 201) - 100) / 4000.0); });
}

// Huge values would overflow a variance where a long double does not.
NDArray moderate(const Shape& extents, DataType type, Random& random) {
  NDArray x = randomArray(extents, type, random, false);
  if (isFloat(type) && x.lengthOf() > 30 && below(random, 3) == 0)
    x.p(below(random, x.lengthOf()), below(random, 2) == 0 ? kNaN : -kInf);
  return x;
}

NDArray anything(const Shape& extents, DataType type, Random& random) {
  return randomArray(extents, type, random, below(random, 2) == 0);
}

// One element in six is a NaN.
template <NDArray (*kSource)(const Shape&, DataType, Random&)>
NDArray withGaps(const Shape& extents, DataType type, Random& random) {
  NDArray x = kSource(extents, type, random);
  Values values = elementsOf(x);
  for (Value& value : values) value = isFloat(type) && below(random, 6) == 0 ? kNaN : value;
  setElements(x, values);
  return x;
}

NDArray finite(const Shape& extents, DataType type, Random& random) {
  return randomArray(extents, type, random, false);
}

Values numbersOf(Values x) {
  std::erase_if(x, [](Value v) { return std::isnan(v); });
  return x;
}

bool hasGroupOfNans(const NDArray& x, const Coords& axes) {
  const Groups groups(x, axes);
  for (size_t group = 0; group < groups.count(); ++group) {
    if (numbersOf(groups.values(group)).empty()) return true;
  }
  return false;
}

Value bestNumber(const Values& x, bool greatest) {
  const Values numbers = numbersOf(x);
  return numbers.empty() ? kNaN : numbers[bestOf(numbers, greatest)];
}

Value placeOfBestNumber(const Values& x, bool greatest) {
  return std::ranges::find(x, bestNumber(x, greatest)) - x.begin();
}

Judged sumOfNumbers(const Values& x, const OpCall& call) {
  if (!isFloat(call.inputs[0].dataType())) return {std::accumulate(x.begin(), x.end(), 0.0L, wrapping<std::plus<>>)};
  return {total(numbersOf(x), std::identity()), sizesOf(numbersOf(x))};
}

Value varianceOfNumbers(const Values& x, const OpCall& call) {
  const Values numbers = numbersOf(x);
  return numbers.size() > (call.t.empty() ? 0 : call.t[0]) ? varianceOf(numbers, call) : kNaN;
}

using Source = NDArray (*)(const Shape&, DataType, Random&);
using Reduce = std::function<Judged(const Values&, const OpCall&)>;

OpRecord reduction(const std::string& name, Source source, DataType (*result)(DataType), bool needsElements,
                   const Reduce& reduce) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    const NDArray x = source(extents, type, random);
    Calls all{{.inputs = {x}}};
    for (int axis = 0; axis < std::min(x.rankOf(), 3); ++axis)
      all.push_back({.inputs = {x}, .i = {axis}, .b = {axis % 2 == 1}});
    if (x.rankOf() > 2) all.push_back({.inputs = {x}, .i = {-1, 0}});
    if (name == "nanvar" || name == "nanstd") all.front().t = {1};
    // These throw for a group of only NaNs.
    std::erase_if(all, [&](const OpCall& call) { return name.starts_with("nanarg") && hasGroupOfNans(x, call.i); });
    if (name == "reduce_variance" || name == "reduce_stdev") all.front().t = {0.5}, all.back().b = {false, true};
    std::erase_if(all, [&](const OpCall& call) {
      return needsElements && x.isEmpty() && (call.i.size() != 1 || x.sizeAt(call.i[0]) == 0);
    });
    return all;
  };
  const auto reference = [=](const OpCall& call) -> Results {
    const Groups groups(call.inputs[0], call.i);
    Expected expected{groups.shape(!call.b.empty() && call.b[0]), result(call.inputs[0].dataType()), {}};
    Values scales;
    for (size_t group = 0; group < groups.count(); ++group) {
      const auto [value, scale] = reduce(groups.values(group), call);
      expected.values.push_back(value);
      scales.push_back(scale);
    }
    return {within(std::move(expected), name, std::move(scales))};
  };
  return {.name = name, .calls = calls, .reference = reference, .sums = true};
}

DataType same(DataType type) { return type; }
DataType asFloat(DataType type) { return isFloat(type) ? type : FLOAT64; }
DataType asBool(DataType /*type*/) { return BOOL; }
DataType asInt64(DataType /*type*/) { return INT64; }

// The rounding of a float64 product grows with its factors.
Judged times(Judged sofar, Value x, size_t count, DataType type) {
  if (!isFloat(type)) return {wrapping<std::multiplies<>>(sofar.value, x)};
  return {sofar.value * x, type == FLOAT64 ? sofar.value * x * count : 0};
}

Judged product(const Values& x, const OpCall& call) {
  Judged result{1};
  for (const Value value : x) result = times(result, value, x.size(), call.inputs[0].dataType());
  return result;
}

// An op that gives a value for each element of each group.
Expected perElement(const NDArray& x, const Coords& axes, DataType type, const std::string& name,
                    const std::function<std::vector<Judged>(const Values&)>& transform) {
  const Groups groups(x, axes);
  Expected expected{x.shape(), type, Values(x.lengthOf())};
  Values scales(x.lengthOf());
  for (size_t group = 0; group < groups.count() && !x.isEmpty(); ++group) {
    for (size_t i = 0; const auto& [value, scale] : transform(groups.values(group))) {
      expected.values[groups.places(group)[i]] = value;
      scales[groups.places(group)[i++]] = scale;
    }
  }
  return within(std::move(expected), name, std::move(scales));
}

OpRecord scanRecord(const std::string& name, Source source) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    const NDArray x = source(extents, type, random);
    Calls all{{.inputs = {x}}};
    for (int axis = 0; axis < std::min(x.rankOf(), 3); ++axis)
      all.push_back({.inputs = {x}, .i = {below(random, 2), below(random, 2), axis}});
    return all;
  };
  const auto reference = [=](const OpCall& call) -> Results {
    const DataType type = sumType(call.inputs[0].dataType());
    const bool exclusive = !call.i.empty() && call.i[0] == 1;
    const bool reverse = !call.i.empty() && call.i[1] == 1;
    return {perElement(call.inputs[0], call.i.empty() ? Coords{} : Coords{call.i[2]}, type, name, [&](const Values& x) {
      std::vector<Judged> results(x.size());
      Judged running{name == "cumprod" ? 1.0L : 0.0L};
      for (size_t n = 0; n < x.size(); ++n) {
        const size_t i = reverse ? x.size() - 1 - n : n;
        const Judged before = running;
        running = name == "cumprod"
                      ? times(running, x[i], n + 1, type)
                      : Judged{isFloat(type) ? running.value + x[i] : wrapping<std::plus<>>(running.value, x[i]),
                               running.scale + std::abs(x[i])};
        results[i] = exclusive ? before : running;
      }
      return results;
    })};
  };
  return {.name = name, .calls = calls, .reference = reference, .sums = true};
}

OpRecord runningExtremeRecord(const std::string& name) {
  const auto calls = [](const Shape& extents, DataType type, Random& random) {
    const NDArray x = isFloat(type) ? moderate(extents, type, random) : anything(extents, type, random);
    Calls all{{.inputs = {x}}};
    for (int axis = 0; axis < std::min(x.rankOf(), 3); ++axis) all.push_back({.inputs = {x}, .i = {axis}});
    return all;
  };
  const auto reference = [=](const OpCall& call) -> Results {
    return {perElement(call.inputs[0], call.i, call.inputs[0].dataType(), name, [&](const Values& x) {
      std::vector<Judged> results;
      for (const Value value : x) {
        const Values pair{results.empty() ? value : results.back().value, value};
        results.push_back({pair[bestOf(pair, name == "cummax")]});
      }
      return results;
    })};
  };
  return {.name = name, .calls = calls, .reference = reference, .sums = true};
}

OpRecord softmaxRecord(const std::string& name) {
  const auto calls = [](const Shape& extents, DataType type, Random& random) {
    if (extents.size() == 0) return Calls{};
    const NDArray x = moderate(extents, type, random);
    return Calls{{.inputs = {x}}, {.inputs = {x}, .i = {0}}};
  };
  const auto reference = [=](const OpCall& call) -> Results {
    return {perElement(call.inputs[0], call.i.empty() ? Coords{-1} : call.i, asFloat(call.inputs[0].dataType()), name,
                       [&](const Values& x) {
                         const Value top = x[bestOf(x, true)];
                         const Value sum = total(x, [&](Value v) { return std::exp(v - top); });
                         std::vector<Judged> results;
                         for (const Value v : x)
                           results.push_back(name == "softmax" ? Judged{std::exp(v - top) / sum}
                                                               : Judged{(v - top) - std::log(sum), 1});
                         return results;
                       })};
  };
  return {.name = name, .calls = calls, .reference = reference, .types = kExactInDouble, .sums = true};
}

Calls layerNormCalls(const Shape& extents, DataType type, Random& random) {
  if (extents.size() == 0) return {};
  const auto draw = [&](const Shape& shape) { return randomArray(shape, type, random, false); };
  const Shape row{extents[extents.size() - 1]};
  return {{.inputs = {draw(extents), draw(row), draw(row)}},
          {.inputs = {draw(extents), draw(smallerShapes(extents)[1])}, .t = {0.25}, .i = {0}}};
}

Results layerNorm(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const DataType type = asFloat(x.dataType());
  Expected expected =
      perElement(x, call.i.empty() ? Coords{-1} : call.i, type, "layer_norm", [&](const Values& values) {
        const Value mean = meanOf(values);
        const Value deviation =
            std::sqrt(squaresOf(values, mean) / values.size() + (call.t.empty() ? 1e-5 : call.t[0]));
        std::vector<Judged> results;
        for (const Value v : values)
          results.push_back({(v - mean) / deviation, std::max(1.0L, type == FLOAT64 ? std::abs(mean) / deviation : 0)});
        return results;
      });
  const Values gain = promotedElements(call.inputs[1], type, x.shape());
  const Values bias = call.inputs.size() > 2 ? promotedElements(call.inputs[2], type, x.shape()) : Values(gain.size());
  for (size_t i = 0; i < gain.size(); ++i) {
    expected.values[i] = expected.values[i] * gain[i] + bias[i];
    expected.scales[i] = std::max(std::abs(expected.scales[i] * gain[i]), std::abs(bias[i]));
  }
  return {expected};
}

Calls quantileCalls(const std::string& name, const Shape& extents, DataType type, Random& random) {
  const NDArray x = (name.starts_with("nan") ? withGaps<moderate> : moderate)(extents, type, random);
  const double whole = name.ends_with("percentile") ? 100 : 1;
  Calls calls{{.inputs = {x, NDArrayFactory::scalar(0.5 * whole)}}};
  if (x.rankOf() > 0) calls.push_back({.inputs = {x, vectorOf({0.0, 0.3125 * whole, whole})}, .i = {0}, .b = {true}});
  for (OpCall& call : calls) call.inputs.resize(name.ends_with("median") ? 1 : 2);
  return calls;
}

Results quantile(const std::string& name, const OpCall& call) {
  const Groups groups(call.inputs[0], call.i);
  const NDArray levels = call.inputs.size() > 1 ? call.inputs[1] : NDArray(0.5);
  Expected expected{joined(levels.shape(), groups.shape(!call.b.empty())), asFloat(call.inputs[0].dataType()), {}};
  Values scales;
  for (const Value level : elementsOf(levels)) {
    const Value q = name.ends_with("percentile") ? level / 100 : level;
    for (size_t group = 0; group < groups.count(); ++group) {
      Values x = name.starts_with("nan") ? numbersOf(groups.values(group)) : groups.values(group);
      if (x.empty() || std::isnan(x[bestOf(x, true)])) x = {kNaN};
      std::ranges::sort(x);
      const Value place = q * (x.size() - 1);
      const Value below = x[static_cast<size_t>(place)];
      const Value above = x[static_cast<size_t>(std::ceil(place))];
      expected.values.push_back(
          below == above || std::isinf(below) ? below : below + (above - below) * (place - std::floor(place)));
      scales.push_back(std::max(std::abs(below), std::abs(above)));
    }
  }
  return {within(std::move(expected), name, std::move(scales))};
}

}  // namespace

#define TND_REDUCE(...) [](const Values& x, [[maybe_unused]] const OpCall& call) -> Judged { return __VA_ARGS__; }

std::vector<OpRecord> reducerRecords() {
  const auto zeros = [](const Values& x) { return static_cast<Value>(std::ranges::count(x, 0.0L)); };
  std::vector<OpRecord> records{
      reduction("reduce_prod", factors, sumType, false, product),
      reduction("reduce_max", anything, same, true, TND_REDUCE({x[bestOf(x, true)]})),
      reduction("reduce_min", anything, same, true, TND_REDUCE({x[bestOf(x, false)]})),
      reduction("argmax", anything, asInt64, true, TND_REDUCE({static_cast<Value>(bestOf(x, true))})),
      reduction("argmin", anything, asInt64, true, TND_REDUCE({static_cast<Value>(bestOf(x, false))})),
      reduction("all", anything, asBool, false,
                [=](const Values& x, const OpCall&) { return Judged{zeros(x) == 0 ? 1.0L : 0}; }),
      reduction("any", anything, asBool, false,
                [=](const Values& x, const OpCall&) { return Judged{zeros(x) < x.size() ? 1.0L : 0}; }),
      reduction("count_nonzero", anything, asInt64, false,
                [=](const Values& x, const OpCall&) { return Judged{x.size() - zeros(x)}; }),
      reduction("reduce_mean", moderate, asFloat, false, TND_REDUCE({meanOf(x), sizesOf(x) / x.size()})),
      reduction("reduce_norm1", moderate, asFloat, false, TND_REDUCE({sizesOf(x)})),
      reduction("reduce_norm2", anything, asFloat, false, TND_REDUCE({std::sqrt(squaresOf(x, 0))})),
      reduction("reduce_logsumexp", anything, asFloat, false, TND_REDUCE(logSumExp(x))),
      reduction("reduce_variance", moderate, asFloat, false, TND_REDUCE({varianceOf(x, call)})),
      reduction("reduce_stdev", moderate, asFloat, false, TND_REDUCE({std::sqrt(varianceOf(x, call))})),
      scanRecord("cumsum", moderate),
      scanRecord("cumprod", factors),
      softmaxRecord("softmax"),
      softmaxRecord("log_softmax"),
      {.name = "layer_norm", .calls = layerNormCalls, .reference = layerNorm, .types = kExactInDouble, .sums = true},
      runningExtremeRecord("cummax"),
      runningExtremeRecord("cummin"),
      reduction("nansum", withGaps<moderate>, sumType, false, sumOfNumbers),
      reduction("nanprod", withGaps<factors>, sumType, false, TND_REDUCE(product(numbersOf(x), call))),
      reduction("nanmean", withGaps<moderate>, asFloat, false,
                TND_REDUCE({meanOf(numbersOf(x)), sizesOf(numbersOf(x)) / numbersOf(x).size()})),
      reduction("nanvar", withGaps<finite>, asFloat, false, TND_REDUCE({varianceOfNumbers(x, call)})),
      reduction("nanstd", withGaps<finite>, asFloat, false, TND_REDUCE({std::sqrt(varianceOfNumbers(x, call))})),
      reduction("nanmax", withGaps<anything>, same, true, TND_REDUCE({bestNumber(x, true)})),
      reduction("nanmin", withGaps<anything>, same, true, TND_REDUCE({bestNumber(x, false)})),
      reduction("nanargmax", withGaps<anything>, asInt64, true, TND_REDUCE({placeOfBestNumber(x, true)})),
      reduction("nanargmin", withGaps<anything>, asInt64, true, TND_REDUCE({placeOfBestNumber(x, false)})),
  };
  for (const std::string name : {"quantile", "percentile", "median", "nanquantile", "nanpercentile", "nanmedian"})
    records.push_back({name, std::bind_front(quantileCalls, name), std::bind_front(quantile, name)});
  for (OpRecord& record : records) {
    if (record.name.find("var") != std::string::npos || record.name.find("std") != std::string::npos)
      record.types = kExactInDouble;
  }
  return records;
}

}  // namespace tandem::testing

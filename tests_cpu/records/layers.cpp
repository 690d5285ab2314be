// The records of attention, the recurrent layers, the embeddings and the norms of networks.
#include <algorithm>
#include <numeric>

#include "tests_cpu/records/networks.h"

namespace tandem::testing {
namespace {

int64_t batchFor(Size size, Random& random) { return size == Size::EMPTY ? 0 : between(random, 1, 2); }

// Larger calls have several blocks of queries and of keys.
OpCall drawAttention(Size size, DataType type, Random& random) {
  const int64_t batch = batchFor(size, random);
  const int64_t heads = between(random, 1, 2);
  const int64_t group = between(random, 1, 2);
  const int64_t queries = between(random, bySize(size, 1, 5, 65), bySize(size, 11, 20, 70));
  const int64_t keys = between(random, bySize(size, 1, 1, 100), bySize(size, 4, 20, 110));
  const int64_t width = byChance(random) ? 8 : between(random, 1, bySize(size, 3, 18, 9));
  const bool isCausal = byChance(random);
  OpCall call{.inputs = {uniformArray({batch, heads * group, queries, width}, type, random),
                         uniformArray({byChance(random) ? batch : 1, heads, keys, width}, type, random),
                         uniformArray({batch, heads, keys, width == 8 ? 8 : between(random, 1, bySize(size, 3, 18, 9))},
                                      type, random)},
              .t = {0.4},
              .i = {isCausal ? below(random, keys) : 0},
              .b = {isCausal, true}};
  const Shape mask =
      std::array{Shape{queries, keys}, Shape{batch, 1, 1, keys}, Shape{heads * group, queries, keys}}[below(random, 3)];
  if (const int64_t kind = below(random, 4); kind < 2)
    call.inputs.push_back(randomArray(mask, kind == 0 ? BOOL : type, random, false));
  return call;
}

Results attention(const OpCall& call) {
  const NDArray& query = call.inputs[0];
  const NDArray& value = call.inputs[2];
  const int64_t keys = value.sizeAt(2);
  const int64_t width = query.sizeAt(3);
  const Values q = elementsOf(query);
  const Values k = elementsOf(call.inputs[1].broadcastTo({value.sizeAt(0), value.sizeAt(1), keys, width}));
  const Values v = elementsOf(value);
  const Shape scores{query.sizeAt(0), query.sizeAt(1), query.sizeAt(2), keys};
  const Values mask = call.inputs.size() > 3 ? elementsOf(call.inputs[3].broadcastTo(scores)) : Values();
  Values weights(keys);
  Value reach = 0;
  return {bounded("scaled_dot_product_attention", {scores[0], scores[1], scores[2], value.sizeAt(3)}, query.dataType(),
                  [&](const Coords& at) {
                    const int64_t row = (at[0] * scores[1] + at[1]) * scores[2] + at[2];
                    const int64_t firstKey = (at[0] * value.sizeAt(1) + at[1] / (scores[1] / value.sizeAt(1))) * keys;
                    for (int64_t key = 0; key < keys && at[3] == 0; ++key) {
                      Total score;
                      for (int64_t n = 0; n < width; ++n)
                        score.add(call.t[0] * q[row * width + n] * k[(firstKey + key) * width + n]);
                      if (!mask.empty())
                        score.add(call.inputs[3].dataType() != BOOL ? mask[row * keys + key]
                                  : mask[row * keys + key] != 0     ? 0
                                                                    : -kInf);
                      weights[key] = call.b[0] && key > at[2] + call.i[0] ? 0 : std::exp(score.sum);
                      reach = std::max(key == 0 ? 0 : reach, weights[key] > 0 ? score.size : 0);
                    }
                    const Value total = std::reduce(weights.begin(), weights.end());
                    Scaled result{0};
                    for (int64_t key = 0; key < keys && total > 0; ++key) {
                      const Value element = v[(firstKey + key) * value.sizeAt(3) + at[3]];
                      result = {
                          result.value + weights[key] / total * element,
                          std::max(result.scale, std::abs(element) * (sizeOf(query.dataType()) == 2 ? 1 : 1 + reach))};
                    }
                    return result;
                  })};
}

OpCall drawRotation(Size size, DataType type, Random& random) {
  const int64_t rows = bySize(size, 3, 20, 900);
  const int64_t pairs = between(random, 1, bySize(size, 3, 20, 20));
  return {
      .inputs = {uniformArray({batchFor(size, random), rows, 2 * pairs}, type, random),
                 uniformArray({rows, pairs}, type, random, -1, 1), uniformArray({rows, pairs}, type, random, -1, 1)},
      .b = {byChance(random)}};
}

Results rotate(const OpCall& call) {
  const Table x(call.inputs[0]), cos(call.inputs[1]), sin(call.inputs[2]);
  const int64_t pairs = call.inputs[1].sizeAt(1);
  return {bounded("rotary_embedding", call.inputs[0].shape(), call.inputs[0].dataType(), [&](const Coords& at) {
    const bool isFirst = call.b[0] ? at[2] % 2 == 0 : at[2] < pairs;
    const Coords angle{at[1], call.b[0] ? at[2] / 2 : at[2] % pairs};
    Total total;
    total.add(x[at] * cos[angle]);
    total.add((isFirst ? -1 : 1) * x[{at[0], at[1], at[2] + (isFirst ? 1 : -1) * (call.b[0] ? 1 : pairs)}] *
              sin[angle]);
    return Scaled{total.sum, total.size};
  })};
}

OpCall drawSequence(int states, Size size, DataType type, Random& random) {
  const int64_t batch = between(random, 1, bySize(size, 2, 5, 90));
  const int64_t features = between(random, 1, bySize(size, 2, 9, 20));
  const int64_t units = between(random, 1, bySize(size, 2, 9, 20));
  const int64_t rows = (2 + states) * units;
  std::vector<Shape> shapes{
      {size == Size::EMPTY ? 0 : 2, batch, features}, {rows, features}, {rows, units}, {rows}, {rows}};
  shapes.insert(shapes.begin() + 1, states, {batch, units});
  shapes.resize(shapes.size() - below(random, 3));
  OpCall call{.b = {byChance(random)}};
  for (const Shape& extents : shapes) call.inputs.push_back(uniformArray(extents, type, random, -1, 1));
  return call;
}

Results runSequence(int states, const OpCall& call) {
  const Shape x = call.inputs[0].shape();
  const int64_t units = call.inputs[1].sizeAt(1);
  std::vector<Values> arrays(states + 5, Values(4 * units));
  std::ranges::transform(call.inputs, arrays.begin(), elementsOf);
  Values outputs(x[0] * x[1] * units);
  Value reach = 0;
  // Returns a row of the weights of the input or of the state, times a vector, plus its bias.
  const auto project = [&](int side, int64_t row, const Value* vector, int64_t length) {
    Total total;
    total.add(arrays[states + 3 + side][row]);
    for (int64_t n = 0; n < length; ++n) total.add(arrays[states + 1 + side][row * length + n] * vector[n]);
    reach = std::max(reach, total.size);
    return total.sum;
  };
  for (int64_t done = 0; done < x[0]; ++done) {
    const int64_t step = call.b[0] ? x[0] - 1 - done : done;
    const Values before = arrays[1];
    for (int64_t at = 0; at < x[1] * units; ++at) {
      const auto ofInput = [&](int gate) {
        return project(0, gate * units + at % units, &arrays[0][(step * x[1] + at / units) * x[2]], x[2]);
      };
      const auto ofState = [&](int gate) {
        return project(1, gate * units + at % units, &before[at / units * units], units);
      };
      const auto opened = [&](int gate) { return sigmoidOf(ofInput(gate) + ofState(gate)); };
      if (states == 2) {
        arrays[2][at] = opened(1) * arrays[2][at] + opened(0) * std::tanh(ofInput(2) + ofState(2));
        arrays[1][at] = opened(3) * std::tanh(arrays[2][at]);
      } else {
        arrays[1][at] = (1 - opened(1)) * std::tanh(ofInput(2) + opened(0) * ofState(2)) + opened(1) * before[at];
      }
      outputs[step * x[1] * units + at] = arrays[1][at];
    }
  }
  const DataType type = call.inputs[0].dataType();
  Results results{{{x[0], x[1], units}, type, outputs}};
  for (int i = 1; i <= states; ++i) results.push_back({{x[1], units}, type, arrays[i]});
  for (Expected& result : results) {
    const Values scales(result.values.size(), perTerm(1 + reach, x[0], type));
    result = within(result, states == 2 ? "lstm" : "gru", scales);
  }
  return results;
}

Calls embeddingCalls(const Shape& extents, DataType type, Random& random) {
  return {{.inputs = {drawn(extents, byChance(random) ? INT32 : INT64, [&] { return below(random, 7); }),
                      randomArray({7, 3}, type, random)}}};
}

Results embedding(const OpCall& call) {
  const Table indices(call.inputs[0]);
  return {gathered(call.inputs[1], joined(call.inputs[0].shape(), {3}), [&](Coords at) {
    const int64_t column = at.back();
    at.pop_back();
    return Coords{static_cast<int64_t>(indices[at]), column};
  })};
}

// x is [batch, 2 or 4 or more channels, ...], and up to `parameters` vectors follow it, of which the second is
// positive.
OpCall drawChannels(int required, int parameters, Size size, DataType type, Random& random) {
  Shape extents{size == Size::EMPTY ? 0 : 3, 2 * between(random, 1, bySize(size, 2, 9, 20))};
  for (int64_t axes = between(random, size == Size::LARGE || parameters == 0 ? 1 : 0, 2); axes > 0; --axes)
    extents.push_back(between(random, bySize(size, 1, 1, 15), bySize(size, 3, 7, 20)));
  OpCall call{.inputs = {uniformArray(extents, type, random, 1, 5)}};
  for (int64_t i = 0, count = between(random, required, parameters); i < count; ++i)
    call.inputs.push_back(uniformArray({extents[1]}, type, random, i == 1 ? 0.1 : -2));
  return call;
}

Values channelsOr(const OpCall& call, size_t input, Value preset) {
  return input < call.inputs.size() ? elementsOf(call.inputs[input]) : Values(call.inputs[0].sizeAt(1), preset);
}

struct Moments {
  Value mean = 0, variance = 0, count = 0;
};

// Returns those of the sets of elements that `setOf` numbers.
std::vector<Moments> momentsOf(const NDArray& array, int64_t sets, const std::function<int64_t(const Coords&)>& setOf) {
  const Table x(array);
  std::vector<Moments> all(sets);
  forEachCoords(array.shape(), [&](const Coords& at) { all[setOf(at)].mean += x[at], ++all[setOf(at)].count; });
  for (Moments& one : all) one.mean /= one.count;
  forEachCoords(array.shape(), [&](const Coords& at) {
    Moments& one = all[setOf(at)];
    one.variance += (x[at] - one.mean) * (x[at] - one.mean) / one.count;
  });
  return all;
}

// The weight is input `parameters`, and the bias the next.
Expected standardized(const std::string& name, const OpCall& call, size_t parameters,
                      const std::function<Moments(const Coords&)>& momentsAt) {
  const Table x(call.inputs[0]);
  const Values weights = channelsOr(call, parameters, 1);
  const Values biases = channelsOr(call, parameters + 1, 0);
  const DataType type = call.inputs[0].dataType();
  return bounded(name, call.inputs[0].shape(), type, [&](const Coords& at) {
    const Moments moments = momentsAt(at);
    const Value scale = weights[at[1]] / std::sqrt(moments.variance + call.t.back());
    const Value least = name == "batch_norm"
                            ? 0
                            : std::max(std::abs(weights[at[1]]), type == FLOAT64 ? std::abs(scale * moments.mean) : 0);
    return Scaled{(x[at] - moments.mean) * scale + biases[at[1]], std::max(least, std::abs(biases[at[1]]))};
  });
}

Results batchNorm(const OpCall& call) {
  const Values means = elementsOf(call.inputs[1]);
  const Values variances = elementsOf(call.inputs[2]);
  return {
      standardized("batch_norm", call, 3, [&](const Coords& at) { return Moments{means[at[1]], variances[at[1]]}; })};
}

Results batchNormInTraining(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const std::vector<Moments> moments = momentsOf(x, x.sizeAt(1), [](const Coords& at) { return at[1]; });
  Results results{standardized("batch_norm_training", call, 3, [&](const Coords& at) { return moments[at[1]]; })};
  for (const int input : {1, 2}) {
    const Table running(call.inputs[input]);
    results.push_back(bounded("batch_norm_training", {x.sizeAt(1)}, x.dataType(), [&](const Coords& at) {
      const Moments& own = moments[at[0]];
      const Value measured = x.isEmpty()  ? running[at]
                             : input == 1 ? own.mean
                                          : own.variance * own.count / (own.count - 1);
      return Scaled{running[at] + call.t[0] * (measured - running[at]), running[at]};
    }));
  }
  return results;
}

Results groupNorm(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const auto groupOf = [&](const Coords& at) { return at[0] * call.i[0] + at[1] / (x.sizeAt(1) / call.i[0]); };
  const std::vector<Moments> moments = momentsOf(x, x.sizeAt(0) * call.i[0], groupOf);
  return {standardized("group_norm", call, 1, [&](const Coords& at) { return moments[groupOf(at)]; })};
}

Results localResponseNorm(const OpCall& call) {
  const Table x(call.inputs[0]);
  return {bounded("local_response_norm", call.inputs[0].shape(), call.inputs[0].dataType(), [&](Coords at) {
    const Value own = x[at];
    const int64_t first = at[1] - call.i[0] / 2;
    Value squares = 0;
    for (at[1] = std::max<int64_t>(first, 0); at[1] < std::min(first + call.i[0], call.inputs[0].sizeAt(1)); ++at[1])
      squares += x[at] * x[at];
    return Scaled{own / std::pow(call.t[2] + call.t[0] * squares / call.i[0], Value(call.t[1]))};
  })};
}

// The calls of drawChannels, with arguments.
decltype(OpRecord::calls) channelCalls(int required, int parameters, void (*complete)(OpCall&, Random&)) {
  return drawnCalls(2, [=](Size size, DataType type, Random& random) {
    OpCall call = drawChannels(required, parameters, size, type, random);
    complete(call, random);
    return call;
  });
}

// Returns each element divided by a function of those on its line, times any gain.
Results overLines(const std::string& name, const OpCall& call, const std::function<Value(const Values&)>& divisorOf) {
  const NDArray& x = call.inputs[0];
  const Groups lines(x, call.i);
  Values values = call.inputs.size() > 1 ? elementsOf(call.inputs[1].broadcastTo(x.shape())) : Values(x.lengthOf(), 1);
  for (size_t line = 0; line < lines.count(); ++line) {
    const Values own = lines.values(line);
    const Value divisor = divisorOf(own);
    for (size_t n = 0; n < own.size(); ++n) values[lines.places(line)[n]] *= own[n] / divisor;
  }
  return {within({x.shape(), x.dataType(), values}, name, {})};
}

Value sumOfPowers(const Values& values, Value power) {
  return std::transform_reduce(values.begin(), values.end(), 0.0L, std::plus(),
                               [&](Value x) { return std::pow(std::abs(x), power); });
}

Calls rmsNormCalls(const Shape& given, DataType type, Random& random) {
  const Shape extents = given.size() > 0 ? given : Shape{1};
  Calls calls;
  for (const int64_t axis : {-1, 0})
    calls.push_back({.inputs = {uniformArray(extents, type, random), uniformArray({extents.end()[-1]}, type, random)},
                     .t = {1e-3},
                     .i = {axis}});
  return calls;
}

Calls normalizeCalls(const Shape& given, DataType type, Random& random) {
  const Shape extents = given.size() > 0 ? given : Shape{1};
  Calls calls;
  for (const double p : {2, 3})
    calls.push_back(
        {.inputs = {uniformArray(extents, type, random)}, .t = {p, 0.25}, .i = {below(random, std::ssize(extents))}});
  return calls;
}

}  // namespace

std::vector<OpRecord> layerRecords() {
  std::vector<OpRecord> records{
      summingRecord("scaled_dot_product_attention", drawnCalls(4, drawAttention), attention),
      {"rotary_embedding", drawnCalls(2, drawRotation), rotate, kFloats},
      summingRecord("lstm", drawnCalls(1, std::bind_front(drawSequence, 2)), std::bind_front(runSequence, 2)),
      summingRecord("gru", drawnCalls(1, std::bind_front(drawSequence, 1)), std::bind_front(runSequence, 1)),
      {"embedding", embeddingCalls, embedding, kFloats},
      {"batch_norm", channelCalls(2, 4, [](OpCall& call, Random&) { call.t = {1e-3}; }), batchNorm, kFloats},
      summingRecord("batch_norm_training", channelCalls(2, 4, [](OpCall& call, Random&) { call.t = {0.25, 1e-3}; }),
                    batchNormInTraining),
      summingRecord(
          "group_norm",
          channelCalls(0, 2, [](OpCall& call, Random& random) { call.t = {1e-3}, call.i = {between(random, 1, 2)}; }),
          groupNorm),
      summingRecord("local_response_norm",
                    channelCalls(0, 0,
                                 [](OpCall& call, Random& random) {
                                   call.t = {0.5, byChance(random) ? 0.75 : 0.6, 2};
                                   call.i = {between(random, 1, 5)};
                                 }),
                    localResponseNorm),
      summingRecord("rms_norm", rmsNormCalls,
                    [](const OpCall& call) {
                      return overLines("rms_norm", call, [&](const Values& x) {
                        return std::sqrt(sumOfPowers(x, 2) / x.size() + call.t[0]);
                      });
                    }),
      summingRecord("normalize", normalizeCalls,
                    [](const OpCall& call) {
                      return overLines("normalize", call, [&](const Values& x) {
                        return std::max<Value>(std::pow(sumOfPowers(x, call.t[0]), 1.0L / call.t[0]), call.t[1]);
                      });
                    }),
  };
  // These two use pow.
  for (OpRecord& record : records) record.portable = record.name != "normalize" && record.name != "local_response_norm";
  return records;
}

}  // namespace tandem::testing

// The records of the optimisers' steps.
#include "tests_cpu/records/networks.h"

namespace tandem::testing {
namespace {

// A number with the size of the terms that it was made from, which sets the ulp of its error.
Scaled operator+(Scaled a, Scaled b) { return {a.value + b.value, a.scale + b.scale}; }
Scaled operator*(Value factor, Scaled a) { return {factor * a.value, std::abs(factor) * a.scale}; }
Scaled squareOf(Scaled a) { return {a.value * a.value, a.scale * a.scale}; }
Scaled overRoot(Scaled a, Scaled square, Value epsilon) {
  const Scaled quotient = 1 / (std::sqrt(square.value) + epsilon) * a;
  return {quotient.value, quotient.scale * std::max(square.scale / square.value / 2, 1.0L)};
}

// It updates the parameter, which is first, and then the states. The tArgs start with the rate, and end with the decay.
using Rule = void (*)(std::vector<Scaled>& own, Scaled gradient, const OpCall& call);

OpRecord updateRecord(const std::string& name, int states, const std::vector<OpCall>& settings, Rule rule) {
  const auto calls = [=](const Shape& extents, DataType type, Random& random) {
    Calls all = settings;
    for (OpCall& call : all) {
      call.inputs = {uniformArray(extents, type, random), uniformArray(extents, type, random)};
      const DataType stateType = sizeOf(type) == 2 && byChance(random) ? FLOAT32 : type;
      for (int n = 0; n < states; ++n) call.inputs.push_back(uniformArray(extents, stateType, random, 0.1, 2));
    }
    return all;
  };
  const auto reference = [=](const OpCall& call) {
    const Values gradients = elementsOf(call.inputs[1]);
    Results results;
    for (const NDArray& input : call.inputs)
      results.push_back(within({input.shape(), input.dataType(), elementsOf(input)}, name, {}));
    results.erase(results.begin() + 1);
    for (size_t n = 0; n < gradients.size(); ++n) {
      std::vector<Scaled> own;
      own.reserve(results.size());
      for (const Expected& result : results) own.push_back({result.values[n], std::abs(result.values[n])});
      const Scaled gradient{gradients[n], std::abs(gradients[n])};
      rule(own, name == "adamw_update" ? gradient : gradient + call.t.back() * own[0], call);
      for (size_t i = 0; i < own.size(); ++i)
        results[i].values[n] = own[i].value, results[i].scales.push_back(own[i].scale);
    }
    return results;
  };
  return {name, calls, reference, kFloats};
}

void sgd(std::vector<Scaled>& own, Scaled gradient, const OpCall& call) {
  own[1] = call.t[1] * own[1] + gradient;
  own[0] = own[0] + -call.t[0] * (call.b[0] ? gradient + call.t[1] * own[1] : own[1]);
}

void adam(std::vector<Scaled>& own, Scaled gradient, const OpCall& call) {
  own[1] = call.t[1] * own[1] + (1.0L - call.t[1]) * gradient;
  own[2] = call.t[2] * own[2] + (1.0L - call.t[2]) * squareOf(gradient);
  const auto unbiased = [&](int which) { return 1 / (1 - std::pow(Value(call.t[which]), call.i[0])) * own[which]; };
  own[0] = own[0] + -call.t[0] * overRoot(unbiased(1), unbiased(2), call.t[3]);
}

void adamW(std::vector<Scaled>& own, Scaled gradient, const OpCall& call) {
  own[0] = (1 - Value(call.t[0]) * call.t[4]) * own[0];
  adam(own, gradient, call);
}

void rmsProp(std::vector<Scaled>& own, Scaled gradient, const OpCall& call) {
  own[1] = call.t[1] * own[1] + (1.0L - call.t[1]) * squareOf(gradient);
  own[0] = own[0] + -call.t[0] * overRoot(gradient, own[1], call.t[2]);
}

void adaGrad(std::vector<Scaled>& own, Scaled gradient, const OpCall& call) {
  own[1] = own[1] + squareOf(gradient);
  own[0] = own[0] + -call.t[0] * overRoot(gradient, own[1], call.t[1]);
}

Calls clipCalls(const Shape& extents, DataType type, Random& random) {
  Calls calls;
  for (const double limit : {0.5, 1e4})
    calls.push_back({.inputs = {uniformArray(extents, type, random), uniformArray({3}, type, random)}, .t = {limit}});
  return calls;
}

Results clipByGlobalNorm(const OpCall& call) {
  Value squares = 0;
  for (const NDArray& input : call.inputs) {
    for (const Value x : elementsOf(input)) squares += x * x;
  }
  Results results;
  for (const NDArray& input : call.inputs) {
    results.push_back({input.shape(), input.dataType(), elementsOf(input)});
    for (Value& x : results.back().values) x *= std::min(call.t[0] / std::sqrt(squares), 1.0L);
  }
  results.push_back({{}, call.inputs[0].dataType() == FLOAT64 ? FLOAT64 : FLOAT32, {std::sqrt(squares)}});
  for (Expected& result : results) result = within(result, "clip_by_global_norm", {});
  return results;
}

}  // namespace

std::vector<OpRecord> updateRecords() {
  const Calls ofAdam{{.t = {0.1, 0.9, 0.999, 1e-3, 0}, .i = {1}}, {.t = {0.3, 0.5, 0.8, 0, 0.2}, .i = {7}}};
  return {
      updateRecord(
          "sgd_update", 1,
          {{.t = {0.1, 0, 0}, .b = {false}}, {.t = {0.3, 0.9, 0.2}, .b = {true}}, {.t = {0.3, 0.9, 0}, .b = {false}}},
          sgd),
      updateRecord("adam_update", 2, ofAdam, adam),
      updateRecord("adamw_update", 2, ofAdam, adamW),
      updateRecord("rmsprop_update", 1, {{.t = {0.1, 0.99, 1e-3, 0}}, {.t = {0.3, 0.5, 0, 0.2}}}, rmsProp),
      updateRecord("adagrad_update", 1, {{.t = {0.1, 1e-3, 0}}, {.t = {0.3, 0, 0.2}}}, adaGrad),
      summingRecord("clip_by_global_norm", clipCalls, clipByGlobalNorm),
  };
}

}  // namespace tandem::testing

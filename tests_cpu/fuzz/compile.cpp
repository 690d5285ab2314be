// Programs of ops, views and writes in place. Each replay must leave the bits that the eager run does.
#include <optional>

#include "tests_cpu/fuzz/fuzz.h"

namespace {

using namespace tandem;
using fuzzing::Decisions;
using fuzzing::require;

constexpr DataType kTypes[] = {DataType::FLOAT32, DataType::FLOAT64, DataType::BFLOAT16, DataType::FLOAT16,
                               DataType::INT32,   DataType::INT8,    DataType::BOOL,     DataType::COMPLEX64};
constexpr int64_t kExtents[] = {3, 1, 17, 70, 0};
constexpr const char* kUnary[] = {"exp",     "negative", "abs",      "sqrt",  "tanh", "relu",   "digamma",
                                  "sigmoid", "square",   "zeros_as", "isnan", "sign", "softmax"};
constexpr const char* kBinary[] = {"add", "subtract", "multiply", "divide", "maximum", "less", "matmul"};
constexpr const char* kAlongAnAxis[] = {"reduce_sum", "reduce_max", "reduce_mean", "reduce_variance", "argmax"};
constexpr const char* kKeys[] = {"::-1", "0", "..., 1:", "..., :1", "None", "::2", "[0, 0]", "..."};
constexpr size_t kHeaderBytes = 8;

NDArray stepOf(Decisions& decide, const Arrays& made) {
  const auto any = [&] { return made[made.size() - 1 - decide.next() % made.size()]; };
  const int kind = decide.next() % 14;
  NDArray a = any();
  const auto call = [&](const char* name, const Arrays& inputs, const std::vector<int64_t>& integers = {}) {
    return OpRegistry::get(name).evaluate(inputs, {}, integers)[0];
  };
  if (kind < 2) return call(decide.oneOf(kUnary), {a});
  if (kind == 2) return call(decide.oneOf(kAlongAnAxis), {a}, {-(decide.next() % 2)});
  if (kind == 3) return a.get(Index::parse(decide.oneOf(kKeys)));
  if (kind == 4) return a.transpose();
  if (kind == 5) return a.cast(decide.oneOf(kTypes));
  if (kind == 6) return a * decide.oneOf(std::array{2.0, 0.1, 1.0, 0.0});
  const NDArray b = any();
  if (kind < 10) return call(decide.oneOf(kBinary), {a, b});
  if (kind == 10) return ops::select(any() > 0, a, b);
  if (kind == 11) return grad([&](const NDArray& x) { return ops::tanh(x * b).sum(); })(a);
  if (kind == 12) return a.assign(b);
  ops::add(a, b, a);
  return a;
}

// Returns two of the arrays that it makes. `done` counts the steps, so that a program can be cut before one that fails.
Arrays run(std::span<const uint8_t> program, Arrays made, size_t mostSteps, size_t* done = nullptr) {
  Decisions decide(program);
  for (size_t step = 0; step < mostSteps && !decide.atEnd(); ++step) {
    made.push_back(stepOf(decide, made));
    if (made.back().lengthOf() > fuzzing::kMaxElements) break;
    if (done != nullptr) *done = step + 1;
  }
  return {made.back(), made[made.size() / 2]};
}

// The third argument is a view of the first in some calls only.
Arrays argumentsFor(std::span<const uint8_t> header, int call) {
  Decisions decide(header);
  const int64_t side = decide.oneOf(kExtents);
  Arrays arguments;
  for (const Shape& extents : {Shape{side, side}, Shape{side}, Shape{side, side}}) {
    const NDArray values = NDArrayFactory::zeros(extents, DataType::FLOAT64);
    for (int64_t i = 0; i < values.lengthOf(); ++i) values.p(i, static_cast<double>((7 * i + 3 * call) % 11) / 3 - 1);
    arguments.push_back(values.cast(decide.oneOf(kTypes)));
  }
  if ((decide.next() >> call) % 2 == 1) arguments[2] = arguments[0].transpose();
  return arguments;
}

// The sign and payload of a NaN are not promised.
void requireSameBits(const Arrays& eager, const Arrays& compiled) {
  const auto partsOf = [](const NDArray& array) {
    return (isComplex(array.dataType()) ? ops::stack({ops::real(array), ops::imag(array)}) : array).toVector<double>();
  };
  for (size_t i = 0; i < eager.size(); ++i) {
    require(eager[i].dataType() == compiled[i].dataType() && eager[i].shape() == compiled[i].shape());
    require(std::ranges::equal(partsOf(eager[i]), partsOf(compiled[i]), [](double a, double b) {
      return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
    }));
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < kHeaderBytes) return 0;
  const std::span header(data, kHeaderBytes);
  const auto program = std::span(data, size).subspan(kHeaderBytes);
  size_t steps = 0;
  fuzzing::mayBeRefused([&] { run(program, argumentsFor(header, 0), SIZE_MAX, &steps); });
  const auto eager = [&](const Arrays& arguments) { return run(program, arguments, steps); };
  const auto compiled = compile(eager);
  for (int call = 0; call < 4; ++call) {
    const Arrays first = argumentsFor(header, call);
    const Arrays second = argumentsFor(header, call);
    std::optional<Arrays> expected;
    fuzzing::mayBeRefused([&] { expected = eager(first); });
    if (!expected) continue;
    requireSameBits(*expected, compiled(second));
    requireSameBits(first, second);
  }
  return 0;
}

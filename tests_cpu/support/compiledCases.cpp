#include <algorithm>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/compiled.h"
#include "tests_cpu/support/records.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Its choices follow from the seed and from shapes and dtypes alone, so each run of it is the same program.
class RandomProgram {
 public:
  RandomProgram(uint64_t seed, Arrays arrays, NDArray number)
      : random_(seed), pool_(std::move(arrays)), number_(std::move(number)) {}

  Arrays run(int statements) {
    for (int statement = 0; statement < statements; ++statement) addStatement();
    Arrays results{pool_.back()};
    for (int more = 0; more < 3; ++more) results.push_back(any());
    return results;
  }

 private:
  NDArray any() { return pool_[below(random_, 2) == 0 ? pool_.size() - 1 : below(random_, std::ssize(pool_))]; }
  DataType anyType() { return kAllTypes[below(random_, 2) == 0 ? 9 + below(random_, 4) : below(random_, 13)]; }
  static NDArray asNumbers(const NDArray& x) { return x.dataType() == BOOL ? x.cast(INT16) : x; }
  static NDArray asFloats(const NDArray& x) { return isFloat(x.dataType()) ? x : x.cast(FLOAT32); }

  // An array that broadcasts to x.
  NDArray partnerOf(const NDArray& x) {
    if (below(random_, 5) == 0) return below(random_, 2) == 0 && isFloat(x.dataType()) ? number_ : NDArray(3);
    for (int tries = 0; tries < 8; ++tries) {
      NDArray y = any();
      const auto fits = [](int64_t own, int64_t wanted) { return own == wanted || own == 1; };
      const Shape wanted = x.shape();
      if (y.rankOf() <= x.rankOf() && std::ranges::equal(y.shape(), std::span(wanted).last(y.rankOf()), fits)) return y;
    }
    return x;
  }

  NDArray viewOf(const NDArray& x) {
    if (x.rankOf() == 0) return x.reshape({1});
    switch (below(random_, 7)) {
      case 0:
        return x.transpose();
      case 1:
        return x.slice({Slice{.step = -1}});
      case 2:
        return x.slice({Index::ellipsis(), Slice{0, {}, 2}});
      case 3:
        return x.sizeAt(-1) > 1 ? x.slice({Index::ellipsis(), below(random_, 2) == 0 ? Slice{1} : Slice{0, -1}}) : x;
      case 4:
        return x.slice({-1});
      case 5:
        return x.slice({Index::ellipsis(), Slice{0, 1}});
      default:
        return x.reshape({-1});
    }
  }

  NDArray computedFrom(const NDArray& given) {
    const NDArray x = asNumbers(given);
    const NDArray y = partnerOf(x);
    switch (below(random_, 16)) {
      case 0:
        return x + y;
      case 1:
        return y - x;
      case 2:
        return x * y;
      case 3:
        return x / y;
      case 4:
        return x * y + partnerOf(x) * x;
      case 5:
        return x - y * partnerOf(x);
      case 6:
        return below(random_, 2) == 0 ? ops::maximum(x, y) : ops::minimum(y, x);
      case 7:
        return ops::select(x < y, x, partnerOf(x));
      case 8:
        return ops::tanh(x) * ops::exp(-ops::abs(asFloats(x)));
      case 9:
        return ops::sqrt(ops::relu(x)) - ops::square(x);
      case 10:
        return x.cast(anyType());
      case 11:
        return x >= y;
      case 12:
        return ops::digamma(x) + y;
      case 13:
        return ops::clip(x, 0, 3);
      case 14:
        return x * y + y * x;
      default:
        return x.dup();
    }
  }

  NDArray reducedFrom(const NDArray& x) {
    if (x.rankOf() == 0) return x;
    const Shape axes = below(random_, 4) == 0 ? Shape{} : Shape{below(random_, x.rankOf())};
    switch (below(random_, 7)) {
      case 0:
        return x.max(axes, true);
      case 1:
        return x.mean(axes, true);
      case 2:
        return x.argmin(axes);
      case 3:
        return below(random_, 2) == 0 ? ops::softmax(asFloats(x)) : x.cumsum(0);
      case 4:
        return x.var(axes, true);
      default:
        return x.sum(axes, below(random_, 2) == 0);
    }
  }

  NDArray layerOn(const NDArray& given) {
    NDArray x = asFloats(given);
    if (x.rankOf() != 2 || x.sizeAt(1) > 512) return x;
    const NDArray weights = x.slice({Slice{0, 40}}).transpose();
    return ops::tanh(ops::matmul(x, weights) + weights.slice({0}));
  }

  NDArray gradientAt(const NDArray& x) {
    const NDArray y = partnerOf(x);
    const bool isSmooth = below(random_, 2) == 0;
    const auto loss = [&](const NDArray& z) {
      const NDArray h = isSmooth ? ops::sigmoid(z * y) / (z * z + 1) : ops::maximum(z, y) * z.mean();
      h *= 2;
      return ops::square(viewOf(h)).sum();
    };
    return grad(loss)(asFloats(x));
  }

  void writeInto(const NDArray& target) {
    const NDArray y = partnerOf(target);
    if (!isFloat(target.dataType())) {
      ops::cast(y, target.dataType(), y.isSameShape(target) ? ops::Out(target) : ops::Out());
    } else if (const int64_t kind = below(random_, 3); kind == 0) {
      target.assign(y);
    } else {
      kind == 1 ? target += y : target *= y;
    }
  }

  void addStatement() {
    const NDArray x = any();
    const int64_t kind = below(random_, 16);
    if (kind < 3) return writeInto(kind == 0 ? x : viewOf(x));
    pool_.push_back(kind < 5    ? viewOf(x)
                    : kind < 7  ? reducedFrom(kind == 5 ? x : computedFrom(x))
                    : kind == 7 ? gradientAt(x)
                    : kind == 8 ? layerOn(x)
                                : computedFrom(x));
  }

  Random random_;
  Arrays pool_;
  NDArray number_;
};

// The shapes, dtypes and layouts follow from the first seed, and the values from the second.
Arrays argumentsFor(uint64_t seed, uint64_t valueSeed, int64_t length) {
  Random random(seed);
  Random values(valueSeed);
  const int64_t columns = std::min(std::array<int64_t, 6>{1, 3, 16, 50, 129, 1100}[below(random, 6)], length);
  const int64_t rows = 1 + below(random, length / columns);
  const Shape whole = below(random, 3) == 0 ? Shape{2, (rows + 1) / 2, columns} : Shape{rows, columns};
  const DataType main = kFloatTypes[below(random, 2) == 0 ? 2 : below(random, 4)];
  Arrays arrays;
  for (const Shape& extents : {Shape{columns}, whole, whole, whole}) {
    const DataType type = below(random, 5) == 0 ? kAllTypes[below(random, 13)] : main;
    const Layout layout = kLayouts[below(random, 3) == 0 ? below(random, std::size(kLayouts)) : 0];
    const LaunchContext::Scope onHost(LaunchContext::cpu());
    arrays.push_back(
        inLayout(ops::random_normal({static_cast<int64_t>(values() >> 1), 0}, 1, 2, extents).cast(type), layout));
  }
  return arrays;
}

void expectIdentical(const Arrays& got, const Arrays& wanted, const char* what) {
  ASSERT_EQ(got.size(), wanted.size());
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT_TRUE(identical(got[i], wanted[i])) << what << ' ' << i;
    for (int axis = 0; axis < std::min(got[i].rankOf(), wanted[i].rankOf()); ++axis)
      EXPECT_TRUE(got[i].sizeAt(axis) < 2 || got[i].strideAt(axis) == wanted[i].strideAt(axis)) << what << ' ' << i;
  }
}

// Returns the op's results, and then the gradients of a sum of their squares, unless it has none for some input.
Arrays resultsAndGradients(const OpRecord& record, OpCall call, const Arrays& inputs, bool withGradients) {
  call.inputs = inputs;
  if (!withGradients) return record.evaluate(call);
  Tape tape;
  Arrays sources;
  for (NDArray& input : call.inputs) {
    if (isInexact(input.dataType()) && !input.isWeakScalar()) tape.watch(sources.emplace_back(input = input.dup()));
  }
  Arrays results = record.evaluate(call);
  NDArray loss = NDArrayFactory::scalar(0.0);
  for (const NDArray& result : results)
    loss = isInexact(result.dataType()) ? loss + ops::real(result.square().sum()) : loss;
  for (NDArray& gradient : tape.gradient(loss, sources)) results.push_back(std::move(gradient));
  return results;
}

bool haveSameLayouts(const OpCall& a, const OpCall& b) {
  return std::ranges::equal(a.inputs, b.inputs, [](const NDArray& x, const NDArray& y) {
    return x.isSameShape(y) && x.strides() == y.strides() && x.dataType() == y.dataType() &&
           x.isWeakScalar() == y.isWeakScalar();
  });
}

}  // namespace

void checkOpCompiled(const OpRecord& record, const OpCall& first, const OpCall& second, bool withGradients) {
  const auto function = [&](const Arrays& inputs) { return resultsAndGradients(record, first, inputs, withGradients); };
  const Arrays& other = (haveSameLayouts(first, second) ? second : first).inputs;
  Arrays wanted[2];
  try {
    wanted[0] = function(first.inputs);
    wanted[1] = function(other);
  } catch (const Error&) {
    // It has no such gradient, or the second values do not suit the first arguments.
    return;
  }
  const auto compiled = compile(function);
  for (const int turn : {0, 0, 0, 1, 1, 0}) {
    const Arrays got = compiled(turn == 0 ? first.inputs : other);
    ASSERT_EQ(got.size(), wanted[turn].size());
    for (size_t i = 0; i < got.size(); ++i)
      ASSERT_TRUE(identical(got[i], wanted[turn][i])) << "result " << i << '\n' << compiled.explain();
  }
  // The manual names these. Their gradients depend on what the op read on the host, so they run eagerly.
  if (withGradients && (record.name == "histogram_bin_edges" || (record.name == "repeat" && first.inputs.size() > 1)))
    return;
  EXPECT_GE(countIn(compiled.explain(), "replayed"), 2) << compiled.explain();
}

int64_t countIn(const std::string& explanation, const std::string& word) {
  return std::stoll(explanation.substr(explanation.rfind(' ', explanation.find(' ' + word) - 1) + 1));
}

std::string checkRandomProgram(uint64_t seed, int64_t length, int statements) {
  const auto program = [&](const Arrays& arrays, const NDArray& number) {
    return RandomProgram(seed, arrays, number).run(statements);
  };
  const auto compiled = compile(program);
  constexpr int kCalls = 3;
  for (int call = 0; call < kCalls; ++call) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", length " + std::to_string(length) + ", call " +
                 std::to_string(call));
    const Arrays forEager = argumentsFor(seed, call, length);
    const Arrays forCompiled = argumentsFor(seed, call, length);
    const double number = 0.3 + call;
    const Arrays wanted = program(forEager, number);
    expectIdentical(compiled(forCompiled, number), wanted, "result");
    expectIdentical(forCompiled, forEager, "argument");
    if (::testing::Test::HasFailure()) break;
  }
  return compiled.explain();
}

void checkEveryOpCompiled(List<DataType> types) {
  for (const OpRecord& record : opRecords()) {
    for (const DataType type : types) {
      if (!record.types.contains(type)) continue;
      Random one(1);
      Random another(2);
      const std::vector<OpCall> first = record.calls({3, 20}, type, one);
      const std::vector<OpCall> second = record.calls({3, 20}, type, another);
      for (size_t i = 0; i < std::min<size_t>({first.size(), second.size(), 6}); ++i) {
        SCOPED_TRACE(record.name + ' ' + describe(first[i]));
        EXPECT_NO_THROW(checkOpCompiled(record, first[i], second[i], false));
        EXPECT_NO_THROW(checkOpCompiled(record, first[i], second[i], true));
      }
    }
  }
}

}  // namespace tandem::testing

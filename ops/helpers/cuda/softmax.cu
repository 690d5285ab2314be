// softmax, log_softmax, logsumexp, the cross entropy and their gradients, each in one launch that keeps a row in
// registers.
#include "ops/helpers/cuda/Row.cuh"
#include "ops/math/derivatives.h"
#include "ops/math/reducers.h"

namespace tandem::internal::cuda {
namespace {

using math::mulAdd;

template <class S, RowParams::Kind kKind>
class SoftmaxRow : RowTeam<S> {
  using Team = RowTeam<S>;
  using Team::addLanes, Team::kLanes, Team::params, Team::product, Team::rowOf, Team::share, Team::teams, Team::write;
  using typename Team::Input;
  using typename Team::T;

 public:
  __device__ SoftmaxRow(const RowParams& rowParams, Teams rowTeams, int64_t number)
      : Team(rowParams, rowTeams, number) {}

  __device__ __forceinline__ void forward() const {
    if constexpr (kKind == RowParams::LOG_SUM_EXP) {
      const Input x = input();
      const T top = greatestOf(x);
      const double logarithm = logOfSum(x, top);
      if (teams.thread() != 0 || share.length == 0) return;
      if (params.labels == nullptr) {
        reinterpret_cast<S*>(params.to)[this->row] = convert<S>(math::abs(top) < kTop ? top + logarithm : double{top});
      } else {
        const T own = rowOf(params.from)[params.labels[this->row]];
        reinterpret_cast<T*>(params.to)[this->row] = static_cast<T>((double{top} - own) + logarithm);
      }
    } else {
      withResults(input(), 1, [&](const auto& resultsAt) { writeAll(resultsAt); });
    }
  }

  __device__ __forceinline__ void gradientFromInput() const {
    const Input x = input();
    if constexpr (kKind == RowParams::LOG_SUM_EXP) {
      const T dOut = reinterpret_cast<const S*>(params.dOut)[this->row];
      withResults(x, dOut, [&](const auto& resultsAt) { writeAll(resultsAt); });
    } else if constexpr (kKind == RowParams::CROSS_ENTROPY) {
      withResults(x, reinterpret_cast<const T*>(params.dOut)[this->row],
                  [&](const auto& resultsAt) { writeWithLabel(resultsAt); });
    } else {
      const Input dOut(rowOf(params.dOut), share);
      withResults(x, 1, [&](const auto& resultsAt) { gradient(resultsAt, dOut); });
    }
  }

  __device__ __forceinline__ void gradientFromResult() const {
    const Input results(rowOf(params.from), share);
    gradient([&](Place place) { return results.at(place); }, Input(rowOf(params.dOut), share));
  }

 private:
  static constexpr bool kLogarithm = kKind == RowParams::LOG_SOFTMAX;
  static constexpr auto kTop = static_cast<T>(math::kInfinity);

  __device__ __forceinline__ Input input() const { return Input(rowOf(params.from), share, static_cast<S>(-kTop)); }

  template <class Results>
  __device__ __forceinline__ void writeAll(const Results& resultsAt) const {
    share.forEach([&](Place place) {
      const Lanes<S> results = resultsAt(place);
      write(place, [&](int lane) { return results.of[lane]; });
    });
  }

  // The label's gradient is minus the sum of the others, as softmax - 1 would cancel.
  template <class Results>
  __device__ __forceinline__ void writeWithLabel(const Results& resultsAt) const {
    const auto label = static_cast<int>(params.labels[this->row]);
    const auto replacedAt = [&](Place place, T value) {
      const Lanes<S> results = resultsAt(place);
      return Lanes<S>::from([&](int lane) { return place.column + lane == label ? value : results.of[lane]; });
    };
    Sum<T> sum{};
    share.forEach([&](Place place) { addLanes(sum, replacedAt(place, 0)); });
    const auto own = static_cast<T>(0 - teams.shareTotal(sum).total());
    writeAll([&](Place place) { return replacedAt(place, own); });
  }

  // For the softmaxes a NaN is passed over here, which is cheaper, and spoils the sum instead.
  __device__ __forceinline__ T greatestOf(const Input& x) const {
    Reduction<math::Greatest<T>> greatest{math::Greatest<T>::start()};
    share.forEach([&](Place place) {
      TND_UNROLL
      for (const T value : x.at(place).of) {
        if constexpr (kKind == RowParams::LOG_SUM_EXP) {
          math::Greatest<T>::add(greatest.state, value, {});
        } else {
          greatest.state.a = fmax(greatest.state.a, value);
        }
      }
    });
    return teams.shareTotal(greatest).state.a;
  }

  // For 16 bits the hardware's exponential is exact enough, and our own would take longer than the memory. Elements
  // that equal an infinite top share the gradient of logsumexp.
  __device__ __forceinline__ Lanes<S> powersAt(const Input& x, T top, Place place) const {
    const Lanes<S> values = x.at(place);
    return Lanes<S>::from([&](int lane) -> T {
      const T value = values.of[lane];
      if (kKind == RowParams::LOG_SUM_EXP && value == top) return place.column + lane < share.length ? 1 : 0;
      if constexpr (sizeof(S) == 2) {
        return exp2f((value - top) * static_cast<float>(math::fitted::kLog2E));
      } else {
        return math::expBelow(value, top);
      }
    });
  }

  // The terms that are 1 are counted apart, so that the others are not lost beside them.
  __device__ __forceinline__ double logOfSum(const Input& x, T top) const {
    TwoSums<T> sums{};
    T ones = 0;
    share.forEach([&](Place place) {
      Lanes<S> terms = powersAt(x, top, place);
      TND_UNROLL
      for (T& term : terms.of) {
        ones += term == 1 ? 1 : 0;
        term = term == 1 ? 0 : term;
      }
      addLanes(sums.first, terms);
    });
    sums.second.add(ones);
    sums = teams.shareTotal(sums);
    const double rest = sums.first.total() + (sums.second.total() - 1);
    return math::log1p(static_cast<std::conditional_t<sizeof(S) == 2, float, double>>(rest));
  }

  // Calls `use` with a function that gives log_softmax at a place, or else softmax times the factor.
  template <class Use>
  __device__ __forceinline__ void withResults(const Input& x, T factor, const Use& use) const {
    const T top = greatestOf(x);
    if constexpr (kLogarithm) {
      const auto logarithm = static_cast<T>(logOfSum(x, top));
      use([&](Place place) {
        const Lanes<S> values = x.at(place);
        return Lanes<S>::from([&](int lane) { return (values.of[lane] - top) - logarithm; });
      });
    } else {
      Lanes<S> powers[kKeptVectors<S> + 1];
      Sum<T> sum{};
      share.forEach([&](Place place) { addLanes(sum, powers[place.slot] = powersAt(x, top, place)); });
      const double inverse = factor / teams.shareTotal(sum).total();
      const auto high = static_cast<T>(inverse);
      const T low = math::abs(high) < kTop ? static_cast<T>(inverse - high) : 0;
      use([&](Place place) {
        const Lanes<S> e = place.slot < kKeptVectors<S> ? powers[place.slot] : powersAt(x, top, place);
        return Lanes<S>::from(
            [&](int lane) { return sizeof(S) == 4 ? mulAdd(e.of[lane], high, e.of[lane] * low) : e.of[lane] * high; });
      });
    }
  }

  template <class Results>
  __device__ __forceinline__ void gradient(const Results& resultsAt, const Input& dOut) const {
    Sum<T> sum{};
    share.forEach(
        [&](Place place) { addLanes(sum, kLogarithm ? dOut.at(place) : product(resultsAt(place), dOut.at(place))); });
    const auto total = static_cast<T>(teams.shareTotal(sum).total());
    const auto othersAt = [&](Place place) {
      const Lanes<S> z = resultsAt(place);
      const Lanes<S> g = dOut.at(place);
      return Lanes<S>::from([&](int lane) {
        const T slope = math::softmaxSlopeOfOthers<kLogarithm>(z.of[lane], g.of[lane], total);
        return place.column + lane < share.length ? slope : T{0};
      });
    };
    sum = {};
    share.forEach([&](Place place) { addLanes(sum, othersAt(place)); });
    const auto ofDominant = static_cast<T>(0 - teams.shareTotal(sum).total());
    share.forEach([&](Place place) {
      const Lanes<S> z = resultsAt(place);
      const Lanes<S> others = othersAt(place);
      write(place,
            [&](int lane) { return z.of[lane] > T{math::kDominant<kLogarithm>} ? ofDominant : others.of[lane]; });
    });
  }
};

// With two rows in registers, or a row of doubles and its powers, an SM holds only one block.
template <class S, RowParams::Kind kKind, RowParams::Pass kPass>
inline constexpr bool kIsLean =
    kKind == RowParams::LOG_SUM_EXP ? sizeof(S) < 8 || kPass == RowParams::FORWARD
                                    : kPass == RowParams::FORWARD && (sizeof(S) < 8 || kKind == RowParams::LOG_SOFTMAX);

template <class S, RowParams::Kind kKind, RowParams::Pass kPass>
__global__ void __launch_bounds__(kBlockThreads, kIsLean<S, kKind, kPass> ? 2 : 1)
    softmaxKernel(const __grid_constant__ RowParams params, int sharers) {
  const Teams teams{sharers, true};
  for (int64_t first = int64_t{blockIdx.x} * teams.perBlock(); first < params.rows;
       first += int64_t{gridDim.x} * teams.perBlock()) {
    const SoftmaxRow<S, kKind> row(params, teams, first + teams.team());
    if constexpr (kPass == RowParams::FORWARD) {
      row.forward();
    } else if constexpr (kPass == RowParams::GRADIENT_FROM_INPUT) {
      row.gradientFromInput();
    } else {
      row.gradientFromResult();
    }
  }
}

template <class S, RowParams::Kind kKind>
auto kernelFor(RowParams::Pass pass) {
  if constexpr (sizeof(S) > 2 && kKind != RowParams::LOG_SUM_EXP) {
    if (pass == RowParams::GRADIENT_FROM_RESULT) return softmaxKernel<S, kKind, RowParams::GRADIENT_FROM_RESULT>;
  }
  return pass == RowParams::FORWARD ? softmaxKernel<S, kKind, RowParams::FORWARD>
                                    : softmaxKernel<S, kKind, RowParams::GRADIENT_FROM_INPUT>;
}

template <class S>
void launchAs(const LaunchContext& context, const RowParams& params) {
  // The kernel of LOG_SUM_EXP takes labels too.
  const auto kernel = params.kind == RowParams::CROSS_ENTROPY && params.pass != RowParams::FORWARD
                          ? softmaxKernel<S, RowParams::CROSS_ENTROPY, RowParams::GRADIENT_FROM_INPUT>
                      : params.kind == RowParams::SOFTMAX     ? kernelFor<S, RowParams::SOFTMAX>(params.pass)
                      : params.kind == RowParams::LOG_SOFTMAX ? kernelFor<S, RowParams::LOG_SOFTMAX>(params.pass)
                                                              : kernelFor<S, RowParams::LOG_SUM_EXP>(params.pass);
  const int sharers = sharersFor<S>(params.length, kKeptVectors<S>);
  launchOver(context, kernel, params.rows * sharers, params, sharers);
}

}  // namespace

void softmaxRows(const LaunchContext& context, const RowParams& params) {
  TND_BUILD_SINGLE_SELECTOR(params.type, launchAs, (context, params), TND_FLOAT_TYPES);
}

}  // namespace tandem::internal::cuda

#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../array/NDArray.h"

namespace tandem {

namespace internal {
class Recording;
}

/// Records the ops that its thread runs on watched arrays and on what comes of them, from its creation until gradient()
/// or its end. A tape that is open around another records that one's gradient, for second derivatives.
class TND_API Tape {
 public:
  class Pause;

  Tape();
  ~Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  /// Watches an array, and with it every view of its elements. They must not be written while the tape records. Throws
  /// if the array is not of floats or overlaps itself, or if the tape has ended or belongs to another thread.
  void watch(const NDArray& array);

  /// Returns the gradient of `target` with respect to each watched source, as new arrays of the sources' shapes and
  /// dtypes. The target has one element; or else `seed`, which broadcasts to it, weights its elements. It ends the
  /// tape. Throws if a source is not watched, or if the gradient would pass through an op or an input that has none.
  std::vector<NDArray> gradient(const NDArray& target, List<NDArray> sources, const std::optional<NDArray>& seed = {});

  /// Returns whether a tape records this thread's ops now. In a gradient rule, that means a second derivative is
  /// wanted, or that vmap or scan needs the rule as ops.
  static bool isRecording();

  /// Throws if one of this thread's tapes follows the array. Call it before you hand the values to code that a tape
  /// cannot see. `action` is a verb for the message.
  static void requireUnfollowed(const NDArray& array, std::string_view action);

 private:
  std::shared_ptr<internal::Recording> recording_;
};

/// While it lives, the tapes that were open on its thread record nothing, and take results as constants.
class TND_API Tape::Pause {
 public:
  Pause();
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

 private:
  std::shared_ptr<void> thread_;
};

namespace detail {
TND_API std::pair<NDArray, std::vector<NDArray>> valueAndGradients(
    const std::function<NDArray(const std::vector<NDArray>&)>& function, List<NDArray> at);
}

/// Returns a function that computes `function`'s value, which must have one element, and its gradient. The gradient is
/// an NDArray for one argument, a std::array of them for several, and a std::vector for a function of one std::vector.
template <class Function>
auto valueAndGrad(Function function) {
  return [function = std::move(function)]<class... Arguments>(const Arguments&... at) {
    constexpr size_t kCount = sizeof...(at);
    if constexpr (std::is_same_v<std::tuple<Arguments...>, std::tuple<std::vector<NDArray>>>) {
      return detail::valueAndGradients(function, at...);
    } else {
      return [&]<size_t... kAt>(std::index_sequence<kAt...>) {
        auto [value, all] = detail::valueAndGradients(
            [&](const std::vector<NDArray>& x) -> NDArray { return function(x[kAt]...); }, {NDArray(at)...});
        if constexpr (kCount == 1) {
          return std::pair(std::move(value), std::move(all[0]));
        } else {
          return std::pair(std::move(value), std::array{std::move(all[kAt])...});
        }
      }(std::make_index_sequence<kCount>());
    }
  };
}

/// Returns a function that computes the gradient of `function`, which must return one element.
template <class Function>
auto grad(Function function) {
  return [both = valueAndGrad(std::move(function))](const auto&... at) { return both(at...).second; };
}

}  // namespace tandem

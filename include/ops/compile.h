// Compiled functions. docs/compile.md has the rules.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "../array/NDArray.h"
#include "Generator.h"
#include "trees.h"

namespace tandem {

namespace internal {
class TraceCache;
}

namespace detail {

/// A compiled function of a flat list of arrays. `form` says how they are nested in the arguments, and then in the
/// results.
class TND_API CompiledFunction {
 public:
  using Body = std::function<Arrays(const Arrays& arguments, Form& resultForm)>;

  CompiledFunction();
  Arrays call(const Arrays& arguments, Form& form, const Body& body) const;
  std::string explain() const;

 private:
  std::shared_ptr<internal::TraceCache> cache_;
};

}  // namespace detail

/// What compile() returns. Any number of threads may call it at once, and copies share their traces.
template <class Function>
class Compiled {
 public:
  explicit Compiled(Function function) : function_(std::make_shared<Function>(std::move(function))) {}

  /// Takes arrays, numbers, and vectors, std::arrays, pairs and tuples of those. The function gets each number as a
  /// weak scalar, and returns such a nest of arrays, or nothing.
  template <class... Given>
  auto operator()(const Given&... given) const {
    using Arguments = std::tuple<detail::TreeOf<Given>...>;
    using Result = std::decay_t<decltype(std::apply(*function_, std::declval<Arguments&>()))>;
    detail::Flat flat(given...);
    const auto body = [&](const Arrays& arguments, detail::Form& resultForm) {
      auto nested = detail::rebuilt<Arguments>(arguments, flat.form);
      detail::Flat results = detail::flatResultOf(*function_, nested);
      resultForm = std::move(results.form);
      return std::move(results.arrays);
    };
    // Each way of calling a generic function has traces of its own.
    flat.form.push_back(static_cast<int64_t>(typeid(Arguments).hash_code()));
    detail::Form form = flat.form;
    const Arrays results = compiled_.call(flat.arrays, form, std::ref(body));
    if constexpr (!std::is_void_v<Result>) return detail::rebuilt<Result>(results, form);
  }

  /// Returns a text with each trace's signature, fused groups and memory plan, and the reason for each retrace.
  std::string explain() const { return compiled_.explain(); }

 private:
  std::shared_ptr<Function> function_;
  detail::CompiledFunction compiled_;
};

/// Returns a function that gives the same bits as `function`, and has the same effects on arrays, generators and
/// optimisers. The first call with each signature runs `function` and records it, and later ones replay the record.
/// Reading an array's values inside it throws BAD_INPUT.
template <class Function>
Compiled<Function> compile(Function function) {
  return Compiled<Function>(std::move(function));
}

/// Runs `step` now. Inside a compiled function, each replay runs it again at this point, on that call's arrays. It may
/// read their values, and write those from number `firstWritten` on, but must use no other array of the function.
TND_API void atEachCall(const std::function<void(const Arrays&)>& step, List<NDArray> arrays, size_t firstWritten);

/// Returns the Draw whose seed and counter are the two integers of an array. Inside a compiled function they are read
/// again at each call.
TND_API Draw drawFrom(const NDArray& seedAndCounter);

}  // namespace tandem

#pragma once

#include <tandem/ops/OpRegistry.h>
#include <tandem/ops/Out.h>

#include <algorithm>
#include <cstddef>

#include "ops/Invocation.h"
#include "ops/builtInOps.h"

namespace tandem::internal {

template <size_t kSize>
struct OpName {
  constexpr OpName(const char (&name)[kSize]) { std::copy_n(name, kSize, text); }
  char text[kSize]{};
};

/// A built-in op, looked up once.
template <OpName kName>
const DeclarableOp& builtIn() {
  static const DeclarableOp& op = builtInOp(kName.text);
  return op;
}

/// Runs an op that has one output, into a new array or into `out`.
NDArray call(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments = {});
NDArray call(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments, ops::Out out);
void callInto(const NDArray& out, const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments = {});

/// Runs an op that has several outputs.
std::vector<NDArray> callForAll(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments,
                                List<ops::Out> outs);

inline std::pair<NDArray, NDArray> callForPair(const DeclarableOp& op, List<const NDArray*> inputs,
                                               const Arguments& arguments, ops::Out first, ops::Out second) {
  std::vector<NDArray> results = callForAll(op, inputs, arguments, {first, second});
  return {std::move(results[0]), std::move(results[1])};
}

template <class T>
List<T> listOf(const std::optional<T>& value) {
  return value ? std::span(&*value, 1) : std::span<const T>();
}

/// Single iArgs followed by a list.
std::vector<int64_t> joined(List<int64_t> first, List<int64_t> rest);

}  // namespace tandem::internal

// Both typed forms of an op with one or two inputs and no arguments.
#define TND_DEFINE_UNARY(name)                                                                                   \
  NDArray name(const NDArray& x) { return internal::call(internal::builtIn<#name>(), {&x}); }                    \
  void name(const NDArray& x, const NDArray& out) { internal::callInto(out, internal::builtIn<#name>(), {&x}); } \
  static_assert(true)

#define TND_DEFINE_BINARY(name, x, y)                                   \
  NDArray name(const NDArray&(x), const NDArray&(y)) {                  \
    return internal::call(internal::builtIn<#name>(), {&(x), &(y)});    \
  }                                                                     \
  void name(const NDArray&(x), const NDArray&(y), const NDArray& out) { \
    internal::callInto(out, internal::builtIn<#name>(), {&(x), &(y)});  \
  }                                                                     \
  static_assert(true)

#define TND_DEFINE_TERNARY(name, x, y, z)                                           \
  NDArray name(const NDArray&(x), const NDArray&(y), const NDArray&(z), Out out) {  \
    return internal::call(internal::builtIn<#name>(), {&(x), &(y), &(z)}, {}, out); \
  }                                                                                 \
  static_assert(true)

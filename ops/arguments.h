// Matching the values of a call to the entries of a declaration: its inputs, or its arguments of one kind.
#pragma once

#include <tandem/array/List.h>
#include <tandem/ops/OpDeclaration.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "array/fail.h"

namespace tandem::internal {

template <class Entry>
bool isRequired(const Entry& entry) {
  if constexpr (requires { entry.defaultValue; }) {
    if (entry.defaultValue) return false;
  }
  return entry.arity == Arity::ONE;
}

template <class Entry>
[[noreturn, gnu::cold]] void failCount(const std::vector<Entry>& entries, size_t given, std::string_view kind) {
  std::string names;
  for (const Entry& entry : entries) {
    names += names.empty() ? "" : ", ";
    names += isRequired(entry) ? entry.name : text('[', entry.name, entry.arity == Arity::ANY ? "...]" : "]");
  }
  if (entries.empty()) fail(Status::BAD_ARGUMENTS, "takes no ", kind, ", but got ", given);
  fail(Status::BAD_ARGUMENTS, "takes ", kind, " (", names, "), but got ", given);
}

template <class Entry>
void checkCount(const std::vector<Entry>& entries, size_t given, std::string_view kind) {
  const bool fits = given < entries.size()
                        ? !isRequired(entries[given])
                        : given == entries.size() || (!entries.empty() && entries.back().arity == Arity::ANY);
  if (!fits) failCount(entries, given, kind);
}

/// checkCount() relies on this order.
template <class Entry>
void checkEntryOrder(const std::vector<Entry>& entries, std::string_view kind) {
  const auto many = std::ranges::find(entries, Arity::ANY, &Entry::arity);
  if (!std::ranges::is_partitioned(entries, isRequired<Entry>) || entries.end() - many > 1) {
    fail(Status::BAD_ARGUMENTS, "its ", kind,
         " must be the required ones, then the optional ones, then at most one of Arity::ANY");
  }
}

template <class T>
const T& argumentAt(const std::vector<OpArgument<T>>& entries, List<T> given, int index, std::string_view kind) {
  const auto at = static_cast<size_t>(index);
  if (at < given.size()) return given[at];
  if (at >= entries.size()) fail(Status::BAD_ARGUMENTS, "has no ", kind, " ", index);
  const std::optional<T>& fallback = entries[at].defaultValue;
  if (!fallback) fail(Status::BAD_ARGUMENTS, "needs the ", kind, " ", entries[at].name);
  return *fallback;
}

}  // namespace tandem::internal

#include "ops/schema/Arguments.h"

#include <algorithm>
#include <set>

#include "array/fail.h"
#include "ops/schema/dialect.h"

namespace tandem::internal {
namespace {

template <class T>
constexpr const char* kKindName = std::is_same_v<T, double>     ? "a real number"
                                  : std::is_same_v<T, int64_t>  ? "an integer"
                                  : std::is_same_v<T, bool>     ? "a bool"
                                  : std::is_same_v<T, DataType> ? "a dtype"
                                                                : "text";

uint64_t bit(size_t position) { return position < 64 ? uint64_t{1} << position : 0; }

[[noreturn]] void failToMatch(const OpDeclaration& op, std::string_view name, const char* givenKind) {
  std::string names;
  std::set<std::string_view> seen;
  forEachKind(op, kNoArguments, [&]<class T>(const std::vector<OpArgument<T>>& declared, const auto&, const char*) {
    for (const OpArgument<T>& entry : declared) {
      if (entry.name == name)
        fail(Status::BAD_ARGUMENTS, op.name, ": ", name, " must be ", kKindName<T>, ", not ", givenKind);
      if (seen.insert(entry.name).second) names += (names.empty() ? "" : ", ") + entry.name;
    }
  });
  fail(Status::BAD_ARGUMENTS, op.name, ": has no argument named '", name, "'; it has ", names.empty() ? "none" : names);
}

// Returns whether the value is the same number as a Declared.
template <class Declared, class T>
bool convertsExactly(const T& value) {
  if constexpr (std::is_same_v<T, int64_t> && !std::is_same_v<Declared, T>) {
    return static_cast<long double>(static_cast<Declared>(value)) == static_cast<long double>(value);
  } else {
    return true;
  }
}

}  // namespace

void checkPositionalLimits(const OpDeclaration& op, const Arguments& arguments) {
  forEachKind(op, arguments, [](const auto& declared, const auto& given, const char* kind) {
    for (size_t at = 0; at < std::min(declared.size(), given.values.size()); ++at) {
      const size_t count = declared[at].arity == Arity::ANY ? given.values.size() - at : 1;
      if (count <= declared[at].positionalLimit) continue;
      fail(Status::BAD_ARGUMENTS, declared[at].name, " must be given by name, as libnd4j reads ", kind, " ",
           at + declared[at].positionalLimit, " differently");
    }
  });
}

OwnedArguments::OwnedArguments(const Arguments& arguments) {
  const auto copy = [&]<class T>(const ArgumentList<T>& list) {
    auto& [values, skipped] = std::get<OwnedList<T>>(lists_);
    if (!list.values.empty()) values.assign(list.values.begin(), list.values.end());
    skipped = list.skipped;
  };
  copy(arguments.t);
  copy(arguments.i);
  copy(arguments.b);
  copy(arguments.d);
  copy(arguments.s);
}

OwnedArguments startWith(const OpDeclaration& op, const Arguments& positional) try {
  checkPositionalLimits(op, positional);
  return OwnedArguments(positional);
} catch (const Error& error) {
  fail(error.status(), op.name, ": ", error.what(), dialectHint(op.name));
}

template <class T>
void OwnedArguments::set(size_t position, const T& value) {
  auto& [values, skipped] = std::get<OwnedList<T>>(lists_);
  for (; values.size() <= position; values.emplace_back()) skipped |= bit(values.size());
  skipped &= ~bit(position);
  values[position] = value;
}

template void OwnedArguments::set(size_t, const double&);
template void OwnedArguments::set(size_t, const int64_t&);
template void OwnedArguments::set(size_t, const bool&);
template void OwnedArguments::set(size_t, const DataType&);
template void OwnedArguments::set(size_t, const std::string&);

template <class Declared, class T>
bool OwnedArguments::trySet(const OpDeclaration& op, const std::vector<OpArgument<Declared>>& declared,
                            std::string_view name, List<T> values) {
  const auto entry = std::ranges::find(declared, name, &OpArgument<Declared>::name);
  if (entry == declared.end()) return false;
  const auto refuse = [&](const auto&... parts) { fail(Status::BAD_ARGUMENTS, op.name, ": ", name, parts...); };
  auto position = static_cast<size_t>(entry - declared.begin());
  if (listOf<Declared>().has(position)) refuse(" is given twice");
  if (entry->maxCount > 0 && values.size() > entry->maxCount)
    refuse(" takes at most ", entry->maxCount, entry->maxCount == 1 ? " value" : " values", ", but got ",
           values.size());
  if (entry->maxCount == 0 && entry->arity != Arity::ANY && values.size() != 1)
    refuse(" takes one value, but got ", values.size());
  // An op that reads whole lists finds the defaults of the arguments that were skipped.
  auto& owned = std::get<OwnedList<Declared>>(lists_);
  for (size_t at = owned.values.size(); at < position && !values.empty(); ++at) {
    owned.values.push_back(declared[at].defaultValue.value_or(Declared()));
    owned.skipped |= bit(at);
  }
  for (const T& value : values) {
    if (!convertsExactly<Declared>(value))
      refuse(" must be ", kKindName<Declared>, ", which cannot hold ", value, " exactly");
    set<Declared>(position++, static_cast<Declared>(value));
  }
  return true;
}

template <class T>
void OwnedArguments::setByName(const OpDeclaration& op, std::string_view name, List<T> values) {
  bool found = false;
  if constexpr (std::is_same_v<T, double>) {
    found = trySet(op, op.tArgs, name, values);
  } else if constexpr (std::is_same_v<T, int64_t>) {
    found =
        trySet(op, op.iArgs, name, values) || trySet(op, op.tArgs, name, values) || trySet(op, op.bArgs, name, values);
  } else if constexpr (std::is_same_v<T, bool>) {
    found = trySet(op, op.bArgs, name, values) || trySet(op, op.iArgs, name, values);
  } else if constexpr (std::is_same_v<T, DataType>) {
    found = trySet(op, op.dArgs, name, values);
  } else {
    found = trySet(op, op.sArgs, name, values);
  }
  if (!found) failToMatch(op, name, kKindName<T>);
}

template void OwnedArguments::setByName(const OpDeclaration&, std::string_view, List<double>);
template void OwnedArguments::setByName(const OpDeclaration&, std::string_view, List<int64_t>);
template void OwnedArguments::setByName(const OpDeclaration&, std::string_view, List<bool>);
template void OwnedArguments::setByName(const OpDeclaration&, std::string_view, List<DataType>);
template void OwnedArguments::setByName(const OpDeclaration&, std::string_view, List<std::string>);

}  // namespace tandem::internal

#include "python/native/arguments.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "array/fail.h"

namespace tandem::python {
namespace {

using Kind = ArgumentName::Kind;
using enum Kind;

template <class T>
T valueOf(nb::handle object, std::string_view name) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return integerOf(object);
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<bool>(nb::bool_(object));
  } else if constexpr (std::is_same_v<T, DataType>) {
    return dtypeOf(object);
  } else {
    if (const Array* array = arrayIn(object)) Tape::requireUnfollowed(array->values, "take a number from");
    // NumPy's complex scalars would convert, with only a warning.
    const bool isComplex = !PyFloat_Check(object.ptr()) && !PyLong_Check(object.ptr()) &&
                           nb::hasattr(object, "dtype") &&
                           nb::str("c").equal(nb::getattr(object.attr("dtype"), "kind", nb::none()));
    T value{};
    if (isComplex || !nb::try_cast(object, value))
      internal::fail(Status::BAD_ARGUMENTS, name, " cannot be ", nb::repr(object).c_str());
    return value;
  }
}

template <class T>
Vector<T> itemsOf(nb::handle sequence, std::string_view name) {
  Vector<T> values;
  for (const nb::handle item : sequence) values.push_back(valueOf<T>(item, name));
  return values;
}

template <class T>
bool declares(const std::vector<OpArgument<T>>& entries, std::string_view name) {
  return std::ranges::find(entries, name, &OpArgument<T>::name) != entries.end();
}

std::string camelCase(std::string_view name) {
  std::string result;
  for (size_t at = 0; at < name.size(); ++at) {
    const bool startsWord = name[at] == '_' && at + 1 < name.size();
    result += startsWord ? static_cast<char>(std::toupper(static_cast<unsigned char>(name[++at]))) : name[at];
  }
  return result;
}

// Returns false if the op has no argument of that name. Where it has one in several kinds, the value's type chooses.
bool trySet(internal::OwnedArguments& all, const OpDeclaration& op, std::string_view name, nb::handle value,
            bool withTArgs) {
  const auto set = [&]<class T>(const std::vector<OpArgument<T>>& entries) {
    if (!declares(entries, name)) return false;
    const bool isList = isSequence(value) || PyRange_Check(value.ptr());
    all.setByName(op, name, listOf(isList ? itemsOf<T>(value, name) : Vector<T>{valueOf<T>(value, name)}));
    return true;
  };
  if (!declares(op.tArgs, name)) return set(op.iArgs) || set(op.bArgs) || set(op.dArgs) || set(op.sArgs);
  if (PyUnicode_Check(value.ptr()) && set(op.sArgs)) return true;
  if (PyIndex_Check(value.ptr()) != 0 && set(op.iArgs)) return true;
  return !withTArgs || set(op.tArgs);
}

// Returns the value of an argument, whether it was given by position or by name, or None.
template <class T>
nb::object find(const GivenArguments& given, Kind kind, const std::vector<OpArgument<T>>& entries, size_t position) {
  if (!given.positional.is_none() && position < nb::len(nb::object(given.positional[int{kind}])))
    return given.positional[int{kind}][position];
  const auto named = std::ranges::find(given.names, entries[position].name, &ArgumentName::text);
  return named == given.names.end() ? nb::none()
                                    : nb::borrow(PyTuple_GetItem(given.values.ptr(), named - given.names.begin()));
}

// Does what trySet would for the commonest values, without looking for the name. Returns false for the others.
bool trySetPlain(internal::OwnedArguments& all, const OpDeclaration& op, const ArgumentName& name, PyObject* value,
                 bool withTArgs) {
  if (name.kind == B_ARGS && PyBool_Check(value)) {
    all.set(name.position, value == Py_True);
  } else if (name.kind == I_ARGS && PyLong_CheckExact(value)) {
    all.set(name.position, integerOf(value));
  } else if (name.kind == T_ARGS && withTArgs && PyFloat_CheckExact(value)) {
    all.set(name.position, PyFloat_AsDouble(value));
  } else if (name.kind == D_ARGS && !isSequence(value)) {
    all.set(name.position, dtypeOf(value));
  } else if (name.kind == S_ARGS && PyUnicode_CheckExact(value)) {
    all.set(name.position, valueOf<std::string>(value, name.text));
  } else {
    return name.kind == I_ARGS && op.iArgs[name.position].arity == Arity::ANY && PyTuple_CheckExact(value) &&
           PyTuple_Size(value) == 0;
  }
  return true;
}

}  // namespace

std::vector<ArgumentName> namesIn(const OpDeclaration& op, nb::handle names) {
  std::vector<ArgumentName> matched;
  for (const nb::handle given : names) {
    const auto matches = [&](ArgumentName& name) {
      int found = 0;
      int kind = 0;
      internal::forEachKind(op, internal::kNoArguments, [&](const auto& entries, const auto&, const char*) {
        for (size_t at = 0; at < entries.size(); ++at) {
          if (entries[at].name != name.text) continue;
          name.kind = ++found == 1 ? static_cast<Kind>(kind) : SEVERAL_OR_NONE;
          name.position = at;
        }
        ++kind;
      });
      return found > 0;
    };
    ArgumentName& name = matched.emplace_back(nb::cast<std::string>(given));
    if (matches(name)) continue;
    if (ArgumentName camel{camelCase(name.text)}; matches(camel)) name = std::move(camel);
  }
  return matched;
}

std::vector<nb::object> GivenArguments::largeNumbersForInputs(size_t inputCount) const {
  const size_t count = op.tArgs.size();
  if (count == 0 || op.inputs.size() != inputCount + count || op.inputs.back().name != op.tArgs.back().name) return {};
  std::vector<nb::object> values;
  bool isLarge = false;
  for (size_t at = 0; at < count; ++at) {
    const nb::handle value = values.emplace_back(find(*this, T_ARGS, op.tArgs, at));
    if (value.is_none()) return {};
    if ((!PyLong_Check(value.ptr()) && !PyFloat_Check(value.ptr())) ||
        std::abs(static_cast<double>(nb::float_(value))) < 0x1p53)
      continue;
    // As an input, a float would give `fill` its own dtype.
    isLarge |= PyLong_Check(value.ptr()) || op.dArgs.empty() || !find(*this, D_ARGS, op.dArgs, 0).is_none();
  }
  return isLarge ? values : std::vector<nb::object>();
}

void GivenArguments::convert(internal::OwnedArguments& all, bool withTArgs) const {
  const auto byPosition = [&] {
    const auto t = withTArgs ? itemsOf<double>(positional[int{T_ARGS}], "a tArg") : Vector<double>();
    const auto i = itemsOf<int64_t>(positional[int{I_ARGS}], "an iArg");
    const auto b = itemsOf<bool>(positional[int{B_ARGS}], "a bArg");
    const auto d = itemsOf<DataType>(positional[int{D_ARGS}], "a dArg");
    const auto s = itemsOf<std::string>(positional[int{S_ARGS}], "an sArg");
    return internal::startWith(op, {{listOf(t)}, {listOf(i)}, {listOf(b)}, {listOf(d)}, {listOf(s)}});
  };
  if (!positional.is_none()) all = byPosition();
  for (Py_ssize_t at = 0; const ArgumentName& name : names) {
    PyObject* value = PyTuple_GetItem(values.ptr(), at++);
    if (value == Py_None || (positional.is_none() && trySetPlain(all, op, name, value, withTArgs))) continue;
    // The last call throws, and lists the op's names.
    if (!trySet(all, op, name.text, value, withTArgs)) all.setByName<int64_t>(op, name.text, {});
  }
}

}  // namespace tandem::python

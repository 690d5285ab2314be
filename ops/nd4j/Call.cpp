#include "Call.h"

#include <algorithm>

#include "common.h"

namespace tandem::dialect {
namespace {

// Returns -1 if the name is not there.
int positionOf(const std::vector<std::string>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

}  // namespace

Call::Call(const Context& context, const ArgumentNames& names) : context_(&context), names_(&names) {
  for (int index = 0; index < context.inputCount(); ++index) inputs.push_back(context.input(index));
}

const NDArray& Call::operator[](size_t index) const {
  if (index >= inputs.size()) fail(Status::BAD_ARGUMENTS, "needs more inputs than ", context_->inputCount());
  return inputs[index];
}

std::optional<NDArray> Call::optional(size_t index) const {
  return index < inputs.size() ? std::optional(inputs[index]) : std::nullopt;
}

bool Call::has(std::string_view name) const {
  const auto isGiven = [&](const std::vector<std::string>& names, size_t count) {
    return static_cast<size_t>(positionOf(names, name)) < count;
  };
  return isGiven(names_->t, context_->tArgs().size()) || isGiven(names_->i, context_->iArgs().size()) ||
         isGiven(names_->b, context_->bArgs().size()) || isGiven(names_->d, context_->dArgs().size());
}

double Call::real(std::string_view name) const { return context_->tArg(positionOf(names_->t, name)); }

int64_t Call::integer(std::string_view name) const { return context_->iArg(positionOf(names_->i, name)); }

bool Call::flag(std::string_view name) const {
  if (const int position = positionOf(names_->b, name); position >= 0) return context_->bArg(position);
  return positionOf(names_->i, name) >= 0 ? integer(name) != 0 : real(name) != 0;
}

int64_t Call::integerIn(std::string_view name, int64_t lowest, int64_t highest) const {
  return inRange(name, integer(name), lowest, highest);
}

std::vector<double> Call::reals(std::string_view first) const {
  std::vector<double> values;
  for (int at = positionOf(names_->t, first); at < std::ssize(context_->tArgs()); ++at)
    values.push_back(context_->tArg(at));
  return values;
}

Integers Call::integers(std::string_view first) const {
  Integers values;
  for (int at = positionOf(names_->i, first); at < std::ssize(context_->iArgs()); ++at)
    values.push_back(context_->iArg(at));
  return values;
}

DataType Call::type(std::string_view name, DataType fallback) const {
  if (!has(name)) return fallback;
  const int position = positionOf(names_->d, name);
  return position >= 0 ? context_->dArg(position) : typeWithCode(integer(name));
}

double Call::real(size_t input, std::string_view name) const {
  return input < inputs.size() ? onlyElementOf(inputs[input], name).e<double>(0) : real(name);
}

int64_t Call::integer(size_t input, std::string_view name) const {
  return input < inputs.size() ? integersOf(onlyElementOf(inputs[input], name))[0] : integer(name);
}

Integers Call::integers(size_t input, std::string_view first) const {
  return input < inputs.size() ? integersOf(inputs[input]) : integers(first);
}

}  // namespace tandem::dialect

// The first step of a call: matching its inputs and arguments to the declaration.
#include <algorithm>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/schema/BoundCall.h"
#include "ops/schema/dialect.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

template <class Entry>
[[noreturn, gnu::cold]] void failCount(const std::vector<Entry>& entries, size_t given, std::string_view kind) {
  std::string names;
  for (const Entry& entry : entries) {
    names += names.empty() ? "" : ", ";
    names += isRequired(entry) ? entry.name : text('[', entry.name, entry.arity == Arity::ANY ? "...]" : "]");
  }
  if (entries.empty()) fail(Status::BAD_ARGUMENTS, "takes no ", kind, "s, but got ", given);
  fail(Status::BAD_ARGUMENTS, "takes ", kind, "s (", names, "), but got ", given);
}

template <class Entry>
void checkCount(const std::vector<Entry>& entries, size_t given, std::string_view kind) {
  if (given == entries.size()) return;
  const bool fits = given < entries.size()
                        ? std::cmp_greater_equal(given, std::ranges::count_if(entries, isRequired<Entry>))
                        : !entries.empty() && entries.back().arity == Arity::ANY;
  if (!fits) failCount(entries, given, kind);
}

template <class T>
const T& argumentAt(const std::vector<OpArgument<T>>& declared, const ArgumentList<T>& given, int index,
                    std::string_view kind) {
  const auto at = static_cast<size_t>(index);
  if (given.has(at)) return given.values[at];
  if (at >= declared.size()) fail(Status::BAD_ARGUMENTS, "has no ", kind, " ", index);
  const std::optional<T>& fallback = declared[at].defaultValue;
  if (!fallback) fail(Status::BAD_ARGUMENTS, "needs the ", kind, " ", declared[at].name);
  return *fallback;
}

void checkChoice(const OpArgument<std::string>& declared, const std::string& given) {
  const std::vector<std::string>& choices = declared.choices;
  if (choices.empty() || std::ranges::count(choices, given) > 0) return;
  std::string listed = choices[0];
  for (size_t at = 1; at < choices.size(); ++at) listed += (at + 1 < choices.size() ? ", " : " or ") + choices[at];
  fail(Status::BAD_PARAMS, declared.name, " must be ", listed, ", not '", given, "'");
}

}  // namespace

void BoundCall::bind() {
  try {
    checkCount(declaration_.inputs, inputs_.size(), "input");
    if (op_.takesArguments_ || !arguments_.empty()) {
      if (!arguments_.isTyped) checkCounts();
      for (size_t at = 0; at < arguments_.d.values.size(); ++at) {
        if (arguments_.d.has(at)) typeIndex(arguments_.d.values[at]);
      }
      decodeArguments();
    }
  } catch (const Error& error) {
    if (!isBuiltIn() || arguments_.isTyped) throw;
    fail(error.status(), error.what(), dialectHint(declaration_.name));
  }
  promoteAndCheckTypes();
}

void BoundCall::restore(List<const NDArray*> outputs, std::optional<DataType> promoted) {
  decodeArguments();
  outputs_.assign(outputs.begin(), outputs.end());
  promoted_ = promoted;
  context_ = LaunchContext::current();
}

void BoundCall::checkCounts() const {
  forEachKind(declaration_, arguments_, [&](const auto& declared, const auto& given, const char* kind) {
    if (given.skipped == 0 && given.values.size() == declared.size()) return;
    for (size_t at = 0; arguments_.isByName && at < declared.size(); ++at) {
      if (isRequired(declared[at]) && !given.has(at))
        fail(Status::BAD_ARGUMENTS, "needs the argument ", declared[at].name);
    }
    checkCount(declared, given.values.size(), kind);
  });
  if (!arguments_.isByName) checkPositionalLimits(declaration_, arguments_);
}

void BoundCall::decodeArguments() {
  if (op_.argumentStruct_ == nullptr) return;
  op_.argumentStruct_->construct(decoded_);
  forEachKind(declaration_, arguments_, [&]<class T>(const auto& declared, const ArgumentList<T>& given, const char*) {
    for (size_t at = 0; at < given.values.size() && at < declared.size(); ++at) {
      const auto& member = declared[at].member;
      if (member.store == nullptr || !given.has(at)) continue;
      if constexpr (std::is_same_v<T, int64_t>) {
        if (member.isFlag && given.values[at] != 0 && given.values[at] != 1)
          fail(Status::BAD_PARAMS, declared[at].name, " must be 0 or 1, not ", given.values[at]);
      } else if constexpr (std::is_same_v<T, std::string>) {
        checkChoice(declared[at], given.values[at]);
      }
      size_t count = declared[at].maxCount > 0 ? 1 : given.values.size() - at;
      while (count < declared[at].maxCount && given.has(at + count)) ++count;
      member.store(decoded_ + member.offset, given.values.subspan(at, count));
    }
  });
}

const void* BoundCall::decodedArguments(const std::type_info& type) const {
  const detail::ArgumentStruct* declared = op_.argumentStruct_;
  if (declared == nullptr || (&declared->type != &type && declared->type != type))
    fail(Status::KERNEL_FAILURE, "it asks for another struct than the one that its arguments are declared in");
  return decoded_;
}

void BoundCall::promoteAndCheckTypes() {
  const Promotion promotion = declaration_.promotion;
  if (promotion != Promotion::NONE) {
    TypePromoter promoter;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (declaredInput(i).role == InputRole::OPERAND) promoter.add(*inputs_[i]);
    }
    promoted_ = promoter.result();
    if (promoted_ && promotion == Promotion::FLOAT && !isInexact(*promoted_)) promoted_ = DataType::FLOAT64;
    for (const NDArray* input : inputs_) {
      if (promoted_ && promotion == Promotion::WIDENED && !weakScalarFits(*input, *promoted_))
        promoted_ = promoteTypes(*promoted_, input->dataType());
    }
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const OpInput& declared = declaredInput(i);
    const DataType type = promoted_ && declared.role == InputRole::OPERAND ? *promoted_ : inputs_[i]->dataType();
    if (!declared.types.contains(type)) {
      fail(Status::BAD_DATA_TYPE, declared.name, type == inputs_[i]->dataType() ? " has dtype " : " is promoted to ",
           type, ", but must be one of ", describe(declared.types));
    }
    if (inputs_[i]->isWeakScalar()) checkWeakScalarFits(*inputs_[i], type);
  }
}

const OpInput& BoundCall::findDeclaredInput(size_t index) const {
  const std::vector<OpInput>& declared = declaration_.inputs;
  if (inputs_.size() >= declared.size()) return declared[std::min(index, declared.size() - 1)];
  // Some optional inputs were left out, and required ones may follow them.
  int64_t optionalGiven = std::ssize(inputs_) - std::ranges::count_if(declared, isRequired<OpInput>);
  for (const OpInput& entry : declared) {
    if ((isRequired(entry) || optionalGiven-- > 0) && index-- == 0) return entry;
  }
  return declared.back();
}

double BoundCall::tArg(int index) const { return argumentAt(declaration_.tArgs, arguments_.t, index, "tArg"); }
int64_t BoundCall::iArg(int index) const { return argumentAt(declaration_.iArgs, arguments_.i, index, "iArg"); }
bool BoundCall::bArg(int index) const { return argumentAt(declaration_.bArgs, arguments_.b, index, "bArg"); }
DataType BoundCall::dArg(int index) const { return argumentAt(declaration_.dArgs, arguments_.d, index, "dArg"); }
const std::string& BoundCall::sArg(int index) const {
  return argumentAt(declaration_.sArgs, arguments_.s, index, "sArg");
}

const NDArray& BoundCall::input(int index) const {
  if (static_cast<size_t>(index) >= inputs_.size()) fail(Status::BAD_ARGUMENTS, "has no input ", index);
  return *inputs_[index];
}

DataType BoundCall::promotedType() const {
  if (!promoted_) fail(Status::BAD_ARGUMENTS, "has no promoted operands");
  return *promoted_;
}

}  // namespace tandem::internal

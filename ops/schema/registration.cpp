// Checks a declaration once, when it is registered, and works out what each call would otherwise have to.
#include <tandem/ops/DeclarableOp.h>

#include <algorithm>
#include <utility>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/schema/Arguments.h"
#include "ops/schema/UnlistedOps.h"
#include "ops/schema/dialect.h"

namespace tandem {
namespace internal {
namespace {

// Names become functions in other languages.
void checkName(std::string_view name) {
  if (name.starts_with(kDialectPrefix)) name.remove_prefix(kDialectPrefix.size());
  const auto isLetter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto mayFollow = [&](char c) { return isLetter(c) || (c >= '0' && c <= '9') || c == '_'; };
  if (name.empty() || !isLetter(name[0]) || !std::ranges::all_of(name, mayFollow)) {
    fail(Status::BAD_ARGUMENTS, "the name '", name, "' must be a letter followed by letters, digits and underscores");
  }
}

template <class Entry>
void checkOrder(const std::vector<Entry>& entries, std::string_view kind) {
  const auto variadic = std::ranges::find(entries, Arity::ANY, &Entry::arity);
  if (entries.end() - variadic > 1) fail(Status::BAD_ARGUMENTS, "only the last of its ", kind, "s may have Arity::ANY");
  if constexpr (!std::is_same_v<Entry, OpInput>) {
    // The later positions of a list count as its first does.
    const auto isOfRequired = [&](const Entry& entry) {
      return isRequired(*std::ranges::find(entries, entry.name, &Entry::name));
    };
    if (!std::ranges::is_partitioned(entries, isOfRequired))
      fail(Status::BAD_ARGUMENTS, "its ", kind, "s must be the required ones, and then the optional ones");
    if (entries.size() > 64) fail(Status::BAD_ARGUMENTS, "it has more than 64 ", kind, "s");
  }
}

OpKind kindOf(const OpDeclaration& op) {
  if (op.formula) return OpKind::ELEMENTWISE;
  return op.cpu || op.kernel ? OpKind::KERNEL : OpKind::COMPOSITE;
}

void checkComputation(const OpDeclaration& op) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) fail(Status::BAD_ARGUMENTS, rule);
  };
  const int kernels = (op.formula ? 1 : 0) + int{op.cpu != nullptr} + int{op.kernel != nullptr};
  require(kernels > 0 || op.composite, "it needs a formula, a CPU helper, a kernel or a composite");
  require(kernels <= 1, "it may have only one of formula, cpu and kernel");
  require(!op.cuda || op.cpu, "it has a CUDA helper, and needs a CPU helper too");
  require(op.shape || kindOf(op) != OpKind::KERNEL, "it needs a shape function");
  require(!op.accepts || op.composite, "with `accepts` it needs a composite for the other calls");
  require(!op.formula || (op.promotion != Promotion::NONE && op.outputs.size() == 1),
          "with a formula it needs a promotion and one output");
  const auto takesComplex = [](const OpInput& input) {
    return input.types.contains(DataType::COMPLEX64) || input.types.contains(DataType::COMPLEX128);
  };
  require(op.formula.user() == nullptr || std::ranges::none_of(op.inputs, takesComplex),
          "a formula takes real numbers: give it the real and the imaginary part as two inputs");
  require(!op.outputs.empty(), "it needs an output");
  require(!op.anyOutputCount || op.outputs.size() == 1, "with anyOutputCount it names one output");
}

template <class T>
void giveListsTheirPositions(std::vector<OpArgument<T>>& entries) {
  for (OpArgument<T>& entry : std::exchange(entries, {})) {
    const OpArgument<T> later{.name = entry.name, .arity = Arity::OPTIONAL, .positionalLimit = entry.positionalLimit};
    const size_t count = std::min<size_t>(entry.maxCount, 65);
    // A declaration that was copied from a registered op has them already.
    if (!entries.empty() && entries.back().name == entry.name) continue;
    entries.push_back(std::move(entry));
    if (count > 1) entries.insert(entries.end(), count - 1, later);
  }
}

// Returns the struct that the arguments are members of, or null.
const detail::ArgumentStruct* checkArguments(const OpDeclaration& op) {
  const detail::ArgumentStruct* shared = nullptr;
  forEachKind(op, kNoArguments, [&](const auto& declared, const auto& /*given*/, const char* kind) {
    checkOrder(declared, kind);
    for (const auto& entry : declared) {
      if (shared == nullptr) shared = entry.member.owner;
      if (entry.member.owner != nullptr && entry.member.owner->type != shared->type)
        fail(Status::BAD_ARGUMENTS, "its arguments must be members of one struct, but ", entry.name, " is of another");
    }
  });
  return shared;
}

void completeElementwise(OpDeclaration& op) {
  op.inPlace = op.convertsTypes = true;
  if (op.shape) return;
  op.shape = [type = op.resultType, isReal = op.realResult](Context& call) {
    const DataType promoted = call.promotedType();
    call.declareOutput(call.broadcastShape(0, call.inputCount()),
                       type.value_or(isReal ? partTypeOf(promoted) : promoted));
  };
}

}  // namespace
}  // namespace internal

DeclarableOp::DeclarableOp(OpDeclaration declaration, bool isBuiltIn)
    : declaration_(std::move(declaration)), kind_(internal::kindOf(declaration_)), isBuiltIn_(isBuiltIn) {
  using namespace internal;
  OpDeclaration& op = declaration_;
  try {
    checkName(op.name);
    std::ranges::for_each(op.aliases, checkName);
    checkComputation(op);
    checkOrder(op.inputs, "input");
    giveListsTheirPositions(op.tArgs);
    giveListsTheirPositions(op.iArgs);
    argumentStruct_ = checkArguments(op);
  } catch (const Error& error) {
    fail(error.status(), "cannot register op '", name(), "': ", error.what());
  }
  takesArguments_ = op.tArgs.size() + op.iArgs.size() + op.bArgs.size() + op.dArgs.size() + op.sArgs.size() > 0;
  hasContiguousInputs_ = std::ranges::any_of(op.inputs, &OpInput::contiguous);
  if (kind_ != OpKind::ELEMENTWISE) return;
  const bool isPredicate = isBuiltIn_ && op.resultType == DataType::BOOL;
  isPlainFormula_ = !op.shape && !takesArguments_ && (isPredicate || (!op.resultType && !op.accepts));
  completeElementwise(op);
}

std::shared_ptr<const DeclarableOp> internal::UnlistedOps::make(OpDeclaration declaration) {
  const std::shared_ptr<DeclarableOp> op(new DeclarableOp(std::move(declaration), /*isBuiltIn=*/false));
  op->self_ = op;
  return op;
}

}  // namespace tandem

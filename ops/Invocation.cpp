#include "ops/Invocation.h"

#include <tandem/array/NDArrayFactory.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <unordered_set>

#include "array/Coherence.h"
#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "array/tally.h"
#include "array/typeTable.h"
#include "ops/arguments.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/promotion.h"
#include "ops/smallCall.h"

namespace tandem::internal {
namespace {

// A view of more axes keeps its shapeInfo on the heap.
constexpr int kMaxInlineRank = 6;

// Its message begins with the op's name, which an op that calls itself does not repeat.
struct OpError : Error {
  OpError(const OpDeclaration& failed, Status status, const char* cause)
      : Error(status, failed.name + ": " + cause), op(&failed) {}

  const OpDeclaration* op;
};

void checkOutputCount(size_t expected, size_t given) {
  if (given != expected)
    fail(Status::BAD_ARGUMENTS, "has ", expected, expected == 1 ? " output" : " outputs", ", but got ", given);
}

}  // namespace

Invocation::Invocation(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments)
    : declared_(op), op_(op.declaration()), arguments_(arguments) {
  for (const NDArray* input : inputs) inputs_.push_back(input);
}

template <class Steps>
void Invocation::inContext(const Steps& steps) {
  const FloatEnvironment environment;
  try {
    context_ = arguments_.context ? *arguments_.context : LaunchContext::current();
    std::optional<LaunchContext::Scope> scope;
    if (arguments_.context) scope.emplace(context_);
    steps();
  } catch (const OpError& error) {
    if (error.op == &op_) throw;
    throw OpError(op_, error.status(), error.what());
  } catch (const Error& error) {
    throw OpError(op_, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    throw OpError(op_, Status::OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    throw OpError(op_, Status::KERNEL_FAILURE, error.what());
  }
}

void Invocation::run(std::optional<List<const NDArray*>> outputs) {
  given_ = outputs;
  inContext([&] {
    if (openTapeCount.load(std::memory_order_relaxed) != 0) return runBesideTapes();
    if (!context_.isCpu() || !ranAsSmallCall()) runSteps();
  });
}

bool Invocation::ranAsSmallCall() {
  // A user's op may borrow a built-in's helper, but with dtypes and a shape function of its own.
  if (!declared_.isBuiltIn_ || (given_ && given_->size() != 1)) return false;
  if (const NDArray* out = givenFor(0)) return trySmallCall(op_, listOf(inputs_), *out, arguments_);
  small_ = trySmallCall(op_, listOf(inputs_), arguments_);
  if (small_) outputs_.push_back(&*small_);
  return small_.has_value();
}

void Invocation::replay(List<const NDArray*> outputs, std::optional<DataType> promoted,
                        const std::function<void()>& use) {
  outputs_.assign(outputs.begin(), outputs.end());
  promoted_ = promoted;
  inContext(use);
}

std::vector<ShapeInfo> Invocation::inferShapes() {
  inContext([&] { declareOutputs(); });
  std::vector<ShapeInfo> shapes;
  for (const NDArray* output : outputs_) shapes.push_back(output->info());
  return shapes;
}

void Invocation::declareOutputs() {
  checkCounts();
  promoteAndCheckTypes();
  op_.shape(*this);
  if (op_.anyOutputCount) {
    if (given_) checkOutputCount(outputs_.size(), given_->size());
  } else if (outputs_.size() != op_.outputs.size()) {
    fail(Status::KERNEL_FAILURE, "its shape function declared ", outputs_.size(), " of ", op_.outputs.size(),
         " outputs");
  }
  if (const auto pair = given_ && given_->size() > 1 ? firstOverlap(*given_) : std::nullopt)
    fail(Status::BAD_OUTPUT, "outputs ", outputName(pair->first), " and ", outputName(pair->second), " overlap");
  if (resultCount_ != outputs_.size() && (resultCount_ != 0 || !op_.cpu)) {
    fail(Status::KERNEL_FAILURE, "its shape function gave ", resultCount_, " of ", outputs_.size(), " results");
  }
}

bool Invocation::hasNothingToWrite() const {
  return std::ranges::all_of(outputs_, [](const NDArray* output) { return output == nullptr || output->isEmpty(); });
}

void Invocation::produceOutputs() {
  if (hasNothingToWrite()) return;
  if (resultCount_ == 0) {
    convertInputs();
    if (given_) separateOutputs();
    runHelper();
  } else if (given_ && resultCount_ > 1) {
    separateResults(*given_);
  }
  if (!given_ || owned_.empty()) return;
  for (size_t o = 0; o < outputs_.size(); ++o) {
    if (const NDArray* given = givenFor(o); given != nullptr && narrowsIntegers(outputs_[o]->dataType(), *given))
      checkValuesFit(*outputs_[o], given->dataType());
  }
  for (size_t o = 0; o < outputs_.size(); ++o) {
    if (const NDArray* given = givenFor(o); given != nullptr && given != outputs_[o]) castInto(*given, *outputs_[o]);
  }
}

// Copying one result to its output must not change another that is a view of the same memory.
void Invocation::separateResults(List<const NDArray*> outputs) {
  std::unordered_set<const DataBuffer*> written;
  bool writesExposed = false;
  for (const NDArray* given : outputs) {
    if (given == nullptr) continue;
    written.insert(given->dataBuffer().get());
    writesExposed |= given->dataBuffer()->isExposed();
  }
  for (const NDArray*& result : outputs_) {
    const DataBuffer& buffer = *result->dataBuffer();
    if (written.contains(&buffer) || (writesExposed && buffer.isExposed())) result = keep(result->dup());
  }
}

const NDArray* Invocation::givenFor(size_t output) const {
  const size_t slot = onlyOutput_ < 0 ? output : 0;
  return given_ && wants(static_cast<int>(output)) && slot < given_->size() ? (*given_)[slot] : nullptr;
}

bool Invocation::isWritten(const NDArray& input) const {
  return given_ && std::ranges::any_of(*given_, [&](const NDArray* given) {
           return given != nullptr && given->dataBuffer() == input.dataBuffer();
         });
}

std::string Invocation::outputName(size_t output) const {
  return op_.anyOutputCount ? text(op_.outputs[0], '[', output, ']') : op_.outputs[output];
}

void Invocation::checkCounts() const {
  checkCount(op_.inputs, inputs_.size(), "inputs");
  checkCount(op_.tArgs, arguments_.t.size(), "tArgs");
  checkCount(op_.iArgs, arguments_.i.size(), "iArgs");
  checkCount(op_.bArgs, arguments_.b.size(), "bArgs");
  checkCount(op_.dArgs, arguments_.d.size(), "dArgs");
  checkCount(op_.sArgs, arguments_.s.size(), "sArgs");
  for (const DataType type : arguments_.d) typeIndex(type);
  if (given_ && !op_.anyOutputCount) checkOutputCount(onlyOutput_ < 0 ? op_.outputs.size() : 1, given_->size());
}

void Invocation::promoteAndCheckTypes() {
  // A scalar that is being written is an array like any other, as its views are.
  for (const NDArray*& input : inputs_) {
    if (input->isWeakScalar() && isWritten(*input)) input = keep(input->asReadOnly());
  }
  if (op_.promotion != Promotion::NONE) {
    TypePromoter promoter;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (declaredInput(i).role == InputRole::OPERAND) promoter.add(*inputs_[i]);
    }
    promoted_ = promoter.result();
    if (promoted_ && op_.promotion == Promotion::FLOAT && !isFloat(*promoted_)) promoted_ = DataType::FLOAT64;
    for (const NDArray* input : inputs_) {
      if (promoted_ && op_.promotion == Promotion::WIDENED && !weakScalarFits(*input, *promoted_))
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

// Whether an output may be too narrow for its result. Elementwise ops are left to wrap, as `x += y` does in NumPy.
bool Invocation::narrowsIntegers(DataType result, const NDArray& given) const {
  return isInteger(given.dataType()) && promoteTypes(result, given.dataType()) != given.dataType() &&
         !isElementwise(op_);
}

// Checks the caller's array for the next output, and takes it if there is one.
bool Invocation::acceptsGiven(const Shape& extents, DataType type) {
  const size_t index = outputs_.size();
  if (index == op_.outputs.size() && !op_.anyOutputCount) {
    fail(Status::KERNEL_FAILURE, "its shape function declared too many outputs");
  }
  if (index == 0) returnsBools_ = type == DataType::BOOL;
  const NDArray* given = givenFor(index);
  if (given != nullptr) checkOutput(index, *given, extents, type);
  outputs_.push_back(given);
  if (given != nullptr && given->dataType() != type) {
    if (isRecordedCall_) retyped_.emplace_back(index, type);
    if (!convertsTypes() || narrowsIntegers(type, *given)) redirect(index, type);
  }
  return given != nullptr || !wants(static_cast<int>(index));
}

void Invocation::declareOutput(const Shape& extents, DataType type) {
  if (!acceptsGiven(extents, type)) outputs_.back() = keep(allocate(extents, type));
}

void Invocation::declareOutput(const Shape& extents, DataType type, char order) {
  if (!acceptsGiven(extents, type) || outputs_.back() != givenFor(outputs_.size() - 1))
    outputs_.back() = keep(NDArrayFactory::empty(extents, type, order));
}

void Invocation::declareResult(NDArray result) {
  if (!op_.givesResults) fail(Status::KERNEL_FAILURE, "it gave a result, but is not declared with givesResults");
  acceptsGiven(result.shape(), result.dataType());
  outputs_.back() = keep(std::move(result));
  ++resultCount_;
}

void Invocation::checkOutput(size_t index, const NDArray& given, const Shape& extents, DataType type) const {
  const auto refuse = [&](Status status, const auto&... parts) {
    fail(status, "output ", outputName(index), parts...);
  };
  if (!sameValues(extentsOf(given), extents)) {
    refuse(Status::BAD_OUTPUT, " has shape ", given.shape(), ", but the result has ", extents);
  }
  if (given.dataType() != type && !canStoreAs(type, given.dataType())) {
    refuse(Status::BAD_DATA_TYPE, " has dtype ", given.dataType(), ", which cannot take a result of ", type);
  }
  if (overlapsItself(given)) {
    refuse(Status::BAD_OUTPUT, " overlaps itself: it has shape ", given.shape(), " and strides ", given.strides());
  }
  if (given.isReadOnly()) refuse(Status::BAD_OUTPUT, " is read-only");
}

// In the memory order of the largest input that has the same rank; or in order 'f' if that of the largest input is.
NDArray Invocation::allocate(const Shape& extents, DataType type) const {
  const auto standing = [&](const NDArray* array) {
    return std::pair(std::cmp_equal(array->rankOf(), extents.size()), array->lengthOf());
  };
  if (extents.size() < 2 || inputs_.empty()) return NDArrayFactory::empty(extents, type);
  const NDArray& model = **std::ranges::max_element(inputs_, {}, standing);
  if (std::cmp_not_equal(model.rankOf(), extents.size())) {
    return NDArrayFactory::empty(extents, type, model.isContiguous('f') && !model.isContiguous('c') ? 'f' : 'c');
  }
  ShapeInfo info = denseLike(type, extents, model);
  const int64_t bytes = info.length() * sizeOf(type);
  return {DataBuffer::create(bytes), std::move(info)};
}

void Invocation::convertInputs() {
  if (!promoted_) return;
  const DataType type = *promoted_;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const NDArray& input = *inputs_[i];
    if (input.dataType() == type || declaredInput(i).role != InputRole::OPERAND) continue;
    if (!convertsTypes()) {
      inputs_[i] = keep(input.cast(type));
    } else if (input.isWeakScalar() && isFloat(type)) {
      inputs_[i] = scalarFor(input, type);
    }
  }
}

// Converting helpers go straight to their compute type, which would not round a scalar to 16 bits first. An integer
// keeps its value instead, and so does a number that is out of the dtype's range, in a wider type.
const NDArray* Invocation::scalarFor(const NDArray& scalar, DataType type) {
  const auto rounded = [&] {
    return type == DataType::FLOAT16    ? float{scalar.e<float16>()}
           : type == DataType::BFLOAT16 ? float{scalar.e<bfloat16>()}
                                        : scalar.e<float>();
  };
  // An element equals the number that it was made from, even a subnormal one.
  const bool compares = returnsBools_;
  if (isInNormalRange(scalar, type))
    return sizeOf(type) == 2 && (compares || isFloat(scalar.dataType())) ? keep(rounded()) : &scalar;
  if (compares && rounded() != 0 && std::isfinite(rounded())) return keep(rounded());
  if ((compares || op_.cpu.target<FormulaHelper>() != nullptr) && !isInNormalRange(scalar, DataType::FLOAT32)) {
    if (!compares && outputs_[0]->dataType() != type) redirect(0, type);
    promoted_ = DataType::FLOAT64;
  }
  return &scalar;
}

// Where an output overlaps an input, the smaller of the two goes through a temporary. A helper of several steps may run
// out of memory between them, so for it that is the output, and the input is never lost. It is so too where each step
// allocates, to be recorded or to make a view.
void Invocation::separateOutputs() {
  for (size_t o = 0; o < outputs_.size(); ++o) {
    if (outputs_[o] != nullptr && outputs_[o] == givenFor(o) &&
        (bySteps_ || (outputs_[o]->rankOf() > kMaxInlineRank && !op_.inPlace && isComposite()))) {
      redirect(o, outputs_[o]->dataType());
    }
    for (size_t i = 0; i < inputs_.size() && outputs_[o] != nullptr; ++i) {
      const NDArray& input = *inputs_[i];
      const NDArray& output = *outputs_[o];
      if (!mayShareMemory(input, output) || declaredInput(i).role == InputRole::PARAMETER) continue;
      if ((op_.inPlace && sameElements(input, output)) || !overlap(input, output)) continue;
      if (input.lengthOf() <= output.lengthOf() && !isComposite()) {
        inputs_[i] = keep(input.dup());
      } else {
        redirect(o, output.dataType());
      }
    }
  }
}

void Invocation::redirect(size_t output, DataType type) {
  outputs_[output] = keep(allocate(outputs_[output]->shape(), type));
}

void Invocation::runHelper() {
  if (bySteps_) return op_.gradient.steps(*this);
  std::optional<LaunchContext::Scope> fallback;
  if (!context_.isCpu() && !op_.cuda) {
    if (isCapturing(context_)) fail(Status::DEVICE_ERROR, "it runs on the host, so a CUDA graph cannot capture it");
    context_ = LaunchContext::cpu();
    fallback.emplace(context_);
    ++tally.hostFallbacks;
  }
  if (isComposite()) return op_.cpu(*this);
  ArrayPointers reads;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const bool staysOnHost = convertsTypes() && inputs_[i]->isWeakScalar();
    if (declaredInput(i).role != InputRole::PARAMETER && !staysOnHost) reads.push_back(inputs_[i]);
  }
  Coherence use(context_, listOf(outputs_), listOf(reads), declared_.isBuiltIn_ ? User::LIBRARY : User::PROGRAM);
  if (context_.isCpu()) {
    op_.cpu(*this);
  } else {
    deviceBackend().runOn(context_, [this] { op_.cuda(*this); });
  }
  use.commit();
}

const NDArray* Invocation::keep(NDArray array) { return &owned_.emplace_front(std::move(array)); }

NDArray Invocation::takeResult(int index) {
  // The array is one of owned_ or small_, which are not const.
  return std::move(*const_cast<NDArray*>(outputs_[onlyOutput_ < 0 ? index : onlyOutput_]));
}

const OpInput& Invocation::declaredInput(size_t index) const {
  return index < op_.inputs.size() ? op_.inputs[index] : op_.inputs.back();
}

const NDArray& Invocation::input(int index) const {
  if (static_cast<size_t>(index) >= inputs_.size()) fail(Status::BAD_ARGUMENTS, "has no input ", index);
  return *inputs_[index];
}

const NDArray& Invocation::output(int index) const {
  if (static_cast<size_t>(index) >= outputs_.size() || outputs_[index] == nullptr) {
    fail(Status::BAD_ARGUMENTS, "has no output ", index);
  }
  return *outputs_[index];
}

DataType Invocation::promotedType() const {
  if (!promoted_) fail(Status::BAD_ARGUMENTS, "has no promoted operands");
  return *promoted_;
}

Shape Invocation::broadcastShape(int first, int count) const {
  Shape result = extentsOf(input(first));
  for (int i = first + 1; i - first < count; ++i) {
    if (broadcastInto(result, extentsOf(input(i)))) continue;
    int other = first;
    for (Shape pair = input(other).shape(); broadcastInto(pair, extentsOf(input(i)));) pair = input(++other).shape();
    fail(Status::BAD_SHAPE, declaredInput(other).name, " ", input(other).shape(), " and ", declaredInput(i).name, " ",
         input(i).shape(), " do not broadcast");
  }
  return result;
}

double Invocation::tArg(int index) const { return argumentAt(op_.tArgs, arguments_.t, index, "tArg"); }
int64_t Invocation::iArg(int index) const { return argumentAt(op_.iArgs, arguments_.i, index, "iArg"); }
bool Invocation::bArg(int index) const { return argumentAt(op_.bArgs, arguments_.b, index, "bArg"); }
DataType Invocation::dArg(int index) const { return argumentAt(op_.dArgs, arguments_.d, index, "dArg"); }
const std::string& Invocation::sArg(int index) const { return argumentAt(op_.sArgs, arguments_.s, index, "sArg"); }

}  // namespace tandem::internal

#include "ops/helpers/cpu/FusedCode.h"

#include <algorithm>
#include <optional>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/helpers/cpu/simdRegistry.h"
#include "ops/helpers/typeLists.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {

class FusedCode::Writer {
 public:
  Writer(FusedCode& code, const FusedLoop& loop, const std::vector<bool>& isUniform) : code_(code), loop_(loop) {
    for (const DataType type : loop.types) values_.push_back({type});
    for (size_t i = 0; i < loop.inputs.size(); ++i) {
      values_[loop.inputs[i].value].place = code.placeCount++;
      values_[loop.inputs[i].value].isUniform = isUniform[i];
    }
    code.placeCount += static_cast<int>(loop.outputs.size());
    for (const int scalar : loop.scalars) values_[scalar] = {loop.types[scalar], code.placeCount++, true};
    firstTemporary_ = code.placeCount;
  }

  void write() {
    listOperations();
    combineProducts();
    for (const Operation& operation : operations_) {
      for (const int input : operation.inputs) ++values_[input].uses;
    }
    isStored_.resize(outputs_.size());
    for (const int value : outputs_) ++values_[value].uses;
    for (size_t at = 0; at < operations_.size(); ++at)
      emit(operations_[at], at + 1 < operations_.size() ? &operations_[at + 1] : nullptr);
    for (size_t output = 0; output < outputs_.size(); ++output) {
      if (!isStored_[output]) storeLate(output);
    }
    if (code_.placeCount >= Instruction::kNowhere) fail(Status::KERNEL_FAILURE, "a fused loop has too many values");
  }

 private:
  static constexpr int kNone = -1;

  struct Value {
    DataType type;
    int place = kNone;
    bool isUniform = false;
    int uses = 0;
  };
  struct Operation {
    /// Null for a conversion.
    const KernelId* formula;
    /// An Instruction::Operation, if a chain can do it.
    int instruction;
    /// For ADD_PRODUCT and its kin, the sum so far comes first.
    std::vector<int> inputs;
    std::vector<int> results;
  };

  static bool suitsChains(DataType type) { return type == DataType::FLOAT32 || type == DataType::FLOAT64; }

  static int instructionFor(const KernelId* formula) {
    using namespace math;
    using enum Instruction::Operation;
    const std::pair<const KernelId*, int> kCheap[] = {
        {&kernelId<Add>, ADD},       {&kernelId<Subtract>, SUBTRACT}, {&kernelId<Multiply>, MULTIPLY},
        {&kernelId<Divide>, DIVIDE}, {&kernelId<Maximum>, MAXIMUM},   {&kernelId<Minimum>, MINIMUM},
        {&kernelId<Copy>, LOAD},     {&kernelId<Negative>, NEGATIVE}, {&kernelId<Abs>, ABS},
        {&kernelId<Square>, SQUARE}, {&kernelId<Sqrt>, SQRT},         {&kernelId<Relu>, RELU}};
    const auto* found = std::ranges::find(kCheap, formula, &std::pair<const KernelId*, int>::first);
    return found != std::end(kCheap) ? found->second : kNone;
  }

  void add(const KernelId* formula, std::vector<int> inputs, std::vector<int> results) {
    const int instruction = suitsChains(values_[results[0]].type) ? instructionFor(formula) : kNone;
    operations_.push_back({formula, instruction, std::move(inputs), std::move(results)});
  }

  void listOperations() {
    const bool isInPlace = std::ranges::any_of(loop_.outputs, [](const auto& output) { return output.sameAs >= 0; });
    for (const FusedLoop::Operand& output : loop_.outputs) {
      const Value value = values_[output.value];
      // An input that is stored elsewhere must be read before anything overwrites it.
      const bool isSaved = isInPlace && value.place != kNone && !value.isUniform;
      outputs_.push_back(isSaved ? static_cast<int>(values_.size()) : output.value);
      if (!isSaved) continue;
      values_.push_back({value.type});
      operations_.push_back(copying(output.value, outputs_.back()));
    }
    for (const auto& [formula, inputs, results] : loop_.steps) {
      if (formula == &kernelId<math::MultiplyBp>) {
        add(&kernelId<math::Multiply>, {inputs[2], inputs[1]}, {results[0]});
        add(&kernelId<math::Multiply>, {inputs[2], inputs[0]}, {results[1]});
      } else if (formula == nullptr && values_[inputs[0]].isUniform) {
        values_[results[0]].isUniform = true;
        values_[results[0]].place = code_.placeCount++;
        firstTemporary_ = code_.placeCount;
        code_.conversions.push_back(
            {values_[inputs[0]].place, values_[results[0]].place, values_[inputs[0]].type, values_[results[0]].type});
      } else {
        add(formula, inputs, results);
      }
    }
  }

  Operation copying(int from, int to) const {
    return {&kernelId<math::Copy>, suitsChains(values_[from].type) ? Instruction::LOAD : kNone, {from}, {to}};
  }

  // Makes one instruction of a product and the sum that alone uses it, where the product would only pass through
  // memory.
  void combineProducts() {
    std::vector<int> uses(values_.size());
    std::vector<int> maker(values_.size(), kNone);
    for (const int value : outputs_) ++uses[value];
    for (int at = 0; at < std::ssize(operations_); ++at) {
      for (const int input : operations_[at].inputs) ++uses[input];
      maker[operations_[at].results[0]] = at;
    }
    for (Operation& sum : operations_) {
      if (sum.instruction != Instruction::ADD && sum.instruction != Instruction::SUBTRACT) continue;
      for (const int term : {1, 0}) {
        const int at = maker[sum.inputs[term]];
        if (at == kNone || uses[sum.inputs[term]] > 1 || (term == 0 && sum.instruction != Instruction::ADD)) continue;
        Operation& product = operations_[at];
        const auto isJustMade = [&](int value) { return at > 0 && maker[value] == at - 1; };
        const auto isUniform = [&](int value) { return values_[value].isUniform; };
        if (product.instruction != Instruction::MULTIPLY || std::ranges::any_of(product.inputs, isJustMade) ||
            std::ranges::all_of(product.inputs, isUniform))
          continue;
        sum.instruction =
            sum.instruction == Instruction::ADD ? Instruction::ADD_PRODUCT : Instruction::SUBTRACT_PRODUCT;
        sum.inputs = {sum.inputs[1 - term], product.inputs[0], product.inputs[1]};
        product.inputs.clear();
        break;
      }
    }
    std::erase_if(operations_, [](const Operation& operation) { return operation.inputs.empty(); });
  }

  static bool isCombined(const Operation& operation) { return operation.inputs.size() == 3; }

  // Returns how many of an operation's inputs it would take from the accumulator, if that held this value.
  int takenFromAccumulator(const Operation& operation, int value) const {
    if (operation.instruction == kNone) return 0;
    if (isCombined(operation)) return operation.inputs[0] == value ? 1 : 0;
    return static_cast<int>(std::ranges::count(operation.inputs, value));
  }

  void release(const std::vector<int>& inputs) {
    for (const int input : inputs) {
      Value& value = values_[input];
      if (--value.uses == 0 && value.place >= firstTemporary_) free_.push_back(value.place);
    }
  }

  // An output's own memory serves, unless that still holds an input which is needed after `operation`.
  int placeFor(int value, const Operation& operation) {
    for (size_t output = 0; output < outputs_.size(); ++output) {
      if (outputs_[output] != value) continue;
      if (const int input = loop_.outputs[output].sameAs; input >= 0) {
        const int loaded = loop_.inputs[input].value;
        if (values_[loaded].uses > std::ranges::count(operation.inputs, loaded)) continue;
      }
      isStored_[output] = true;
      return values_[value].place = static_cast<int>(loop_.inputs.size() + output);
    }
    if (free_.empty()) free_.push_back(code_.placeCount++);
    values_[value].place = free_.back();
    free_.pop_back();
    return values_[value].place;
  }

  void emit(const Operation& operation, const Operation* next) {
    if (operation.instruction != kNone) {
      const int result = operation.results[0];
      const bool isStored = values_[result].uses > (next != nullptr ? takenFromAccumulator(*next, result) : 0);
      emitInstruction(operation, isStored ? placeFor(result, operation) : Instruction::kNowhere);
      accumulator_ = result;
    } else {
      for (const int result : operation.results) placeFor(result, operation);
      emitKernel(operation);
    }
    release(operation.inputs);
    for (const int result : operation.results) {
      if (values_[result].uses == 0 && values_[result].place >= firstTemporary_) free_.push_back(values_[result].place);
    }
  }

  void storeLate(size_t output) {
    const auto place = static_cast<int>(loop_.inputs.size() + output);
    const Operation copy = copying(outputs_[output], static_cast<int>(values_.size()));
    values_.push_back({values_[outputs_[output]].type, place});
    accumulator_ = kNone;
    copy.instruction != kNone ? emitInstruction(copy, place) : emitKernel(copy);
  }

  void emitInstruction(const Operation& operation, int to) {
    using enum Instruction::Source;
    const ChainKernel chain = simdLoopsFor<ChainKernel>(values_[operation.results[0]].type);
    if (code_.actions_.empty() || code_.actions_.back().chain.run != chain.run) {
      code_.actions_.push_back({Action::Kind::CHAIN, chain, code_.instructions_.size()});
      code_.granule = std::max(code_.granule, chain.granule);
      accumulator_ = kNone;
    }
    const auto inMemory = [&](int value) { return values_[value].isUniform ? SCALAR : MEMORY; };
    const auto sourceOf = [&](int value) { return value == accumulator_ ? ACCUMULATOR : inMemory(value); };
    const auto push = [&](int instruction, Instruction::Source xIn, int x, Instruction::Source yIn, int y, int place) {
      code_.instructions_.push_back({static_cast<uint16_t>(Instruction::codeOf(instruction, xIn, yIn)),
                                     static_cast<uint16_t>(values_[x].place), static_cast<uint16_t>(values_[y].place),
                                     static_cast<uint16_t>(place)});
    };
    const auto load = [&](int value, int place) {
      push(Instruction::LOAD, inMemory(value), value, ACCUMULATOR, value, place);
    };
    const int first = operation.inputs.front();
    const int last = operation.inputs.back();
    if (operation.instruction == Instruction::LOAD) {
      load(first, to);
    } else if (operation.inputs.size() == 2 && (sourceOf(first) != SCALAR || sourceOf(last) != SCALAR)) {
      push(operation.instruction, sourceOf(first), first, sourceOf(last), last, to);
    } else {
      if (first != accumulator_) load(first, Instruction::kNowhere);
      const int x = operation.inputs[isCombined(operation) ? 1 : 0];
      push(operation.instruction, isCombined(operation) ? inMemory(x) : ACCUMULATOR, x,
           operation.inputs.size() > 1 ? inMemory(last) : ACCUMULATOR, last, to);
    }
    code_.actions_.back().end = code_.instructions_.size();
    code_.cost += operation.instruction == Instruction::DIVIDE || operation.instruction == Instruction::SQRT ? 2 : 1;
  }

  void emitKernel(const Operation& operation) {
    const DataType type = values_[operation.results[0]].type;
    Action action{operation.formula != nullptr ? Action::Kind::FORMULA : Action::Kind::CONVERSION};
    if (operation.formula == nullptr) {
      action.conversion = simdLoopsFor<ConvertKernel>(values_[operation.inputs[0]].type, type);
    } else {
      const bool isCopy = operation.formula == &kernelId<math::Copy>;
      action.formula = simdLoops<MapKernel>(*operation.formula, isCopy ? bitsTypeOf(type) : type);
      code_.granule = std::max(code_.granule, action.formula.chunkBytes / action.formula.elementBytes);
    }
    int operand = 0;
    for (const int input : operation.inputs) {
      action.isUniform[operand] = values_[input].isUniform;
      code_.readsChunks |= values_[input].isUniform;
      action.places[operand++] = values_[input].place;
    }
    for (const int result : operation.results) action.places[operand++] = values_[result].place;
    code_.actions_.push_back(action);
    code_.cost += std::max(action.formula.cost, 1);
    accumulator_ = kNone;
  }

  FusedCode& code_;
  const FusedLoop& loop_;
  std::vector<Value> values_;
  std::vector<Operation> operations_;
  // The value of each output, and whether it has been given the output's place.
  std::vector<int> outputs_;
  std::vector<bool> isStored_;
  int firstTemporary_;
  std::vector<int> free_;
  int accumulator_ = kNone;
};

FusedCode::FusedCode(const FusedLoop& loop, const std::vector<bool>& isUniform) {
  Writer(*this, loop, isUniform).write();
}

void FusedCode::run(std::byte* const* places, int64_t count) const {
  for (const Action& action : actions_) {
    if (action.kind == Action::Kind::CHAIN) {
      action.chain.run(&instructions_[action.first], instructions_.data() + action.end, places, count);
    } else if (action.kind == Action::Kind::CONVERSION) {
      action.conversion.run(places[action.places[1]], places[action.places[0]], count, false);
    } else {
      const MapKernel& kernel = action.formula;
      Run run;
      for (int i = 0; i < kernel.inputs; ++i) {
        run.in[i] = places[action.places[i]];
        run.step[i] = action.isUniform[i] ? 0 : kernel.chunkBytes;
      }
      for (int o = 0; o < kernel.outputs; ++o) run.out[o] = places[action.places[kernel.inputs + o]];
      std::ranges::fill(run.rowStride, 0);
      run.chunks = count * kernel.elementBytes >> __builtin_ctz(kernel.chunkBytes);
      run.stream = false;
      kernel.run(run);
    }
  }
}

}  // namespace tandem::internal

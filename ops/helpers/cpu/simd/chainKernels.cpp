// The interpreter of loops/chain.h. Choosing an instruction costs a few cycles, which a whole block of vectors shares.
#include "ops/helpers/cpu/loops/chain.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal::TND_TARGET {
namespace {

using enum Instruction::Operation;
using enum Instruction::Source;

// Half of the registers or more, and for the ends of rows and tiny arrays, few.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kBlockVectors = 16;
#else
constexpr int kBlockVectors = 8;
#endif
constexpr int kEndVectors = 2;

template <class T, int kVectors>
struct Machine {
  using V = Vector<T, 1>;
  static constexpr int64_t kBytes = kVectors * sizeof(V);

  template <Instruction::Source kSource>
  struct Operand {
    TND_INLINE Operand(std::byte* const* places, uint16_t place, int64_t at) {
      if constexpr (kSource == MEMORY) first = places[place] + at;
      if constexpr (kSource == SCALAR) scalar = V(load<T>(places[place]));
    }

    TND_INLINE V part(int index, V accumulator) const {
      if constexpr (kSource == MEMORY) return load<V>(first + index * sizeof(V));
      return kSource == SCALAR ? scalar : accumulator;
    }

    const std::byte* first = nullptr;
    V scalar = V(0);
  };

  template <int kOperation>
  TND_INLINE static V apply(V accumulator, V x, V y) {
    if constexpr (kOperation == ADD) return math::Add::apply(x, y);
    if constexpr (kOperation == SUBTRACT) return math::Subtract::apply(x, y);
    if constexpr (kOperation == MULTIPLY) return math::Multiply::apply(x, y);
    if constexpr (kOperation == DIVIDE) return math::Divide::apply(x, y);
    if constexpr (kOperation == MAXIMUM) return math::Maximum::apply(x, y);
    if constexpr (kOperation == MINIMUM) return math::Minimum::apply(x, y);
    if constexpr (kOperation == ADD_PRODUCT) return accumulator + x * y;
    if constexpr (kOperation == SUBTRACT_PRODUCT) return accumulator - x * y;
    if constexpr (kOperation == NEGATIVE) return math::Negative::apply(x);
    if constexpr (kOperation == ABS) return math::Abs::apply(x);
    if constexpr (kOperation == SQUARE) return math::Square::apply(x);
    if constexpr (kOperation == SQRT) return math::Sqrt::apply(x);
    if constexpr (kOperation == RELU) return math::Relu::apply(x);
    return x;
  }

  template <int kOperation, Instruction::Source kX, Instruction::Source kY>
  TND_INLINE static void execute(V (&block)[kVectors], Instruction instruction, std::byte* const* places, int64_t at) {
    const Operand<kX> x(places, instruction.x, at);
    const Operand<kY> y(places, instruction.y, at);
    TND_UNROLL
    for (int i = 0; i < kVectors; ++i) block[i] = apply<kOperation>(block[i], x.part(i, block[i]), y.part(i, block[i]));
  }

#define TND_FORM(operation, x, y)                              \
  case Instruction::codeOf(operation, x, y):                   \
    execute<operation, x, y>(block, *instruction, places, at); \
    break;
  // clang-format off
#define TND_OFF_THE_ACCUMULATOR(operation) \
  TND_FORM(operation, MEMORY, MEMORY) TND_FORM(operation, MEMORY, SCALAR) TND_FORM(operation, SCALAR, MEMORY)
#define TND_BINARY(operation)                                                       \
  TND_FORM(operation, ACCUMULATOR, MEMORY) TND_FORM(operation, ACCUMULATOR, SCALAR) \
  TND_FORM(operation, MEMORY, ACCUMULATOR) TND_FORM(operation, SCALAR, ACCUMULATOR) \
  TND_FORM(operation, ACCUMULATOR, ACCUMULATOR) TND_OFF_THE_ACCUMULATOR(operation)
  // clang-format on
#define TND_UNARY(operation) TND_FORM(operation, ACCUMULATOR, ACCUMULATOR)

  static void run(const Instruction* first, const Instruction* end, std::byte* const* places, int64_t at,
                  int64_t stop) {
    V block[kVectors];
    TND_UNROLL
    for (V& vector : block) vector = V(0);
    for (; at < stop; at += kBytes) {
      for (const Instruction* instruction = first; instruction != end; ++instruction) {
        // clang-format off
        switch (instruction->code) {
          TND_BINARY(ADD) TND_BINARY(SUBTRACT) TND_BINARY(MULTIPLY) TND_BINARY(DIVIDE)
          TND_BINARY(MAXIMUM) TND_BINARY(MINIMUM)
          TND_OFF_THE_ACCUMULATOR(ADD_PRODUCT) TND_OFF_THE_ACCUMULATOR(SUBTRACT_PRODUCT)
          TND_FORM(LOAD, MEMORY, ACCUMULATOR) TND_FORM(LOAD, SCALAR, ACCUMULATOR)
          TND_UNARY(NEGATIVE) TND_UNARY(ABS) TND_UNARY(SQUARE) TND_UNARY(SQRT) TND_UNARY(RELU)
          default: __builtin_unreachable();
        }
        // clang-format on
        if (instruction->to == Instruction::kNowhere) continue;
        std::byte* to = places[instruction->to] + at;
        TND_UNROLL
        for (int i = 0; i < kVectors; ++i) store(to + i * sizeof(V), block[i]);
      }
    }
  }

#undef TND_UNARY
#undef TND_BINARY
#undef TND_OFF_THE_ACCUMULATOR
#undef TND_FORM
};

template <class T>
void runChain(const Instruction* first, const Instruction* end, std::byte* const* places, int64_t count) {
  const int64_t bytes = count * int64_t{sizeof(T)};
  const int64_t inBlocks = bytes - bytes % Machine<T, kBlockVectors>::kBytes;
  if (inBlocks > 0) Machine<T, kBlockVectors>::run(first, end, places, 0, inBlocks);
  if (inBlocks < bytes) Machine<T, kEndVectors>::run(first, end, places, inBlocks, bytes);
}

template <class T>
ChainKernel chainKernelOf() {
  return {runChain<T>, static_cast<int>(Machine<T, kEndVectors>::kBytes / sizeof(T))};
}

ChainKernel selectChainKernel(DataType type) {
  return TND_BUILD_SINGLE_SELECTOR(type, chainKernelOf, (), TND_COMPUTE_FLOAT_TYPES);
}

}  // namespace

TND_SIMD_TABLE(chainKernels, simdEntry<ChainKernel, selectChainKernel>());

}  // namespace tandem::internal::TND_TARGET

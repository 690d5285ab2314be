// A chain of cheap formulas of floats, as code for a machine with one accumulator. That is a block of vectors, which
// stays in registers from one instruction to the next.
#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

struct Instruction {
  /// Each is the formula of its name, with the same bits.
  enum Operation : uint8_t {
    // Of two operands
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MAXIMUM,
    MINIMUM,
    // The accumulator plus or minus the rounded product of two operands, which are not the accumulator
    ADD_PRODUCT,
    SUBTRACT_PRODUCT,
    // Of one
    LOAD,
    NEGATIVE,
    ABS,
    SQUARE,
    SQRT,
    RELU,
    OPERATION_COUNT
  };
  /// Where an operand is.
  enum Source : uint8_t { ACCUMULATOR, MEMORY, SCALAR };
  static constexpr uint16_t kNowhere = 0xffff;

  static constexpr int codeOf(int operation, Source x, Source y) { return (operation * 3 + x) * 3 + y; }

  uint16_t code;
  /// These index a table of addresses. The result stays in the accumulator, and is also stored unless `to` is kNowhere.
  uint16_t x, y, to;
};

/// It is selected by a member of TND_COMPUTE_FLOAT_TYPES.
struct ChainKernel {
  using Select = ChainKernel (*)(DataType);

  /// Runs the code on `count` elements, which are a multiple of `granule`.
  void (*run)(const Instruction* first, const Instruction* end, std::byte* const* places, int64_t count);
  int granule;
};

}  // namespace tandem::internal

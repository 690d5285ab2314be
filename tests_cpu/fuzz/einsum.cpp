// Equations of einsum. The first four bytes are the operands' shapes, and the rest is the text.
#include "tests_cpu/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tandem;
  constexpr size_t kOperands = 4;
  if (size < kOperands) return 0;
  std::vector<NDArray> operands;
  for (const int code : std::span(data, kOperands)) {
    if (code == 0) continue;
    // The digits in base 4, but for the first, are the extents.
    Shape extents;
    for (int digits = code; digits > 3; digits /= 4) extents.push_back(digits % 4);
    operands.push_back(NDArrayFactory::ones(extents));
  }
  fuzzing::mayBeRefused([&] {
    const NDArray result = ops::einsum(std::string(data + kOperands, data + size), operands);
    // Each element is the count of its terms.
    fuzzing::require(result.isEmpty() || ops::reduce_min(result).e<int>() == ops::reduce_max(result).e<int>());
  });
  return 0;
}

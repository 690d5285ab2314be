#include <ATen/core/Tensor.h>
#include <ATen/ops/add.h>
#include <ATen/ops/ones.h>

#include "bench/native.h"

extern "C" TND_API void bench_small_calls(int64_t count, bool broadcasts) {
  const at::Tensor x = at::ones({2, 4});
  const at::Tensor y = broadcasts ? at::ones({4}) : at::ones({2, 4});
  at::Tensor out = at::ones({2, 4});
  for (int64_t i = 0; i < count; ++i) at::add_out(out, x, y);
}

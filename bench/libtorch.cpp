#include <ATen/core/Tensor.h>
#include <ATen/ops/add.h>
#include <ATen/ops/ones.h>

#include "bench/native.h"

extern "C" TND_API void bench_small_calls(int64_t count) {
  static const at::Tensor kX = at::ones({8});
  static const at::Tensor kY = at::ones({8});
  static at::Tensor out = at::ones({8});
  for (int64_t i = 0; i < count; ++i) at::add_out(out, kX, kY);
}

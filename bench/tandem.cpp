#include <tandem.h>

#include <vector>

#include "bench/native.h"

namespace bench {
namespace {

using namespace tandem;

NDArray wrap(const Array& array) {
  const DataType type = array.itemSize == 8   ? DataType::FLOAT64
                        : array.itemSize == 4 ? DataType::FLOAT32
                                              : DataType::FLOAT16;
  const Shape extents(List<int64_t>(std::span(array.extents, array.rank)));
  const Shape strides(List<int64_t>(std::span(array.strides, array.rank)));
  return {DataBuffer::wrap(array.data, array.length() * array.itemSize), ShapeInfo::strided(type, extents, strides)};
}

// The inputs are arrays of Tandem's own, as a tape would copy borrowed ones. The last array takes the last gradient.
Job tapeJob(std::string_view work, std::vector<NDArray> a) {
  for (size_t i = 0; i + 1 < a.size(); ++i) a[i] = a[i].dup();
  if (work == "tape_multiply") {
    return [=] {
      Tape tape;
      tape.watch(a[1]);
      tape.watch(a[2]);
      a[3].assign(tape.gradient(a[1] * a[2], {a[1], a[2]}, a[0])[1]);
    };
  }
  return [counts = a[0], alpha = a[1], out = a[2]] {
    Tape tape;
    tape.watch(alpha);
    const NDArray total = ops::reduce_sum(alpha);
    const NDArray gain = ops::reduce_sum(ops::lgamma(counts + alpha) - ops::lgamma(alpha));
    const NDArray cost = ops::reduce_sum(ops::lgamma(ops::reduce_sum(counts, {1}) + total) - ops::lgamma(total));
    out.assign(tape.gradient(gain - cost, {alpha})[0]);
  };
}

Job jobOf(std::string_view work, Arrays arrays) {
  std::vector<NDArray> a;
  for (const Array& array : arrays) a.push_back(wrap(array));
  if (work.starts_with("tape_")) return tapeJob(work, a);
  if (work == "logspace") return [=] { ops::logspace(kLogspaceStart, kLogspaceStop, a[0].lengthOf(), 10, a[0]); };
  if (work == "copy") return [=] { a[1].assign(a[0]); };
  if (work == "sum") return [=] { ops::reduce_sum(a[0], {}, true, a[1]); };
  if (work == "sum_columns") return [=] { ops::reduce_sum(a[0], {0}, true, a[1]); };
  if (work == "sum_rows") return [=] { ops::reduce_sum(a[0], {1}, true, a[1]); };
  const DeclarableOp* op = &OpRegistry::get(work);
  const size_t inputs = op->declaration().inputs.size();
  return [=] { op->execute(std::span(a).first(inputs), std::span(a).subspan(inputs)); };
}

}  // namespace
}  // namespace bench

extern "C" {

bench::Job* bench_tandem(const char* work, const bench::Array* arrays, int64_t count) {
  return new bench::Job(bench::jobOf(work, bench::Arrays(arrays, count)));
}

TND_API void bench_run(const bench::Job* job) { (*job)(); }

TND_API void bench_release(const bench::Job* job) { delete job; }

TND_API bench::Job* bench_allocating(int64_t length, int64_t count) {
  const tandem::NDArray x = tandem::NDArrayFactory::ones({length});
  return new bench::Job([x, y = x + x, count] {
    for (int64_t i = 0; i < count; ++i) std::ignore = (x * y + x) * (x - y) + y;
  });
}

TND_API void bench_small_calls(int64_t count, bool broadcasts) {
  const tandem::NDArray x = tandem::NDArrayFactory::ones({2, 4});
  const tandem::NDArray y = broadcasts ? tandem::NDArrayFactory::ones({4}) : x.dup();
  const tandem::NDArray out = x.dup();
  for (int64_t i = 0; i < count; ++i) tandem::ops::add(x, y, out);
}
}

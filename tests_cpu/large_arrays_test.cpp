// Sizes at which other code runs: streamed stores, and offsets past 32 bits.
#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/layouts.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Whether `whole`, which was streamed, has the values that `part` gives for pieces too small to be.
void expectSameInPieces(const NDArray& whole, const std::function<NDArray(const Slice&)>& part) {
  const int64_t step = whole.sizeAt(0) / 8;
  for (int64_t first = 0; first < whole.sizeAt(0); first += step) {
    const Slice rows{first, first + step};
    ASSERT_EQ(ops::reduce_sum((whole.slice({rows}) - part(rows)).cast(BOOL)).e<int>(), 0) << "from row " << first;
  }
}

TEST(LargeArrays, ARowHasTheSameSumInAnArrayThatOutgrowsTheCache) {
  for (const DataType type : {DataType::FLOAT32, DataType::FLOAT64}) {
    const NDArray x = ops::random_normal(Generator(1).next(), 0, 1, {2051, 2048}).cast(type) / 3;
    forEachSimdTarget([&] {
      const Slice last{2040};
      EXPECT_TRUE(identical(ops::reduce_sum(x, {1}).slice({last}), ops::reduce_sum(x.slice({last}), {1})));
    });
  }
}

TEST(LargeArrays, StreamedOutputsMatchCachedOnesAtAnyAlignment) {
  const Shape extents{2051, 2053};
  const NDArray x = ops::logspace(0, 4, extents[0] * extents[1]).reshape(extents);
  const NDArray turned = x.reshape({extents[1], extents[0]}).transpose();
  const NDArray row = x.slice({7});
  forEachSimdTarget([&] {
    for (const Layout layout : {Layout::OFF_LINE, Layout::PADDED}) {
      const NDArray out = guarded(extents, FLOAT32, layout);
      const NDArray other = guarded(extents, FLOAT32, Layout::OFF_LINE);
      ops::add(x, row, out);
      expectSameInPieces(out, [&](const Slice& rows) { return x.slice({rows}) + row; });
      ops::subtract(x, turned, out);
      expectSameInPieces(out, [&](const Slice& rows) { return x.slice({rows}) - turned.slice({rows}); });
      expectSameInPieces(out.assign(turned), [&](const Slice& rows) { return turned.slice({rows}); });
      ops::multiply_bp(x, turned, x, out, other);
      expectSameInPieces(other, [&](const Slice& rows) { return x.slice({rows}) * x.slice({rows}); });
      ops::multiply_bp(x, row, x, out, row.dup());
      expectSameInPieces(out, [&](const Slice& rows) { return x.slice({rows}) * row; });
      EXPECT_TRUE(guardsIntact(out) && guardsIntact(other));
    }
  });
  const NDArray aligned = ops::logspace(0, 4, 2048 * 2064).reshape({2048, 2064});
  for (const NDArray& y : {aligned.slice({1}), aligned.slice({Slice{}, Slice{1, 2}})}) {
    const auto [dx, dy] = ops::multiply_bp(aligned, y, aligned);
    expectSameInPieces(
        dx, [&](const Slice& rows) { return aligned.slice({rows}) * y.broadcastTo(aligned.shape()).slice({rows}); });
    EXPECT_TRUE(identical(dy, ops::multiply_bp(aligned, y, aligned, ops::Operand::Y)));
  }
  const NDArray upright = aligned.reshape({2064, 2048}).transpose();
  expectSameInPieces(aligned - upright,
                     [&](const Slice& rows) { return aligned.slice({rows}) - upright.slice({rows}); });
  const NDArray integers = x.cast(INT64);
  expectSameInPieces(integers * 3, [&](const Slice& rows) { return x.slice({rows}).cast(INT64) * 3; });
  expectSameInPieces(ops::digamma(x), [&](const Slice& rows) { return ops::digamma(x.slice({rows})); });
}

TEST(LargeArrays, AreIndexedWith64Bits) {
  const NDArray a = NDArrayFactory::empty({3, (int64_t{1} << 30) + 8}, UINT8).assign(0);
  a.slice({Slice{}, 0}).assign(vectorOf<uint8_t>({1, 2, 3}));
  EXPECT_TRUE(holds(ops::reduce_sum(a.slice({Slice{}, Slice{0, 4}}), {1}), {1, 2, 3}));
  a += 1;
  EXPECT_EQ(a.e<int>(-1), 1);
  EXPECT_EQ(ops::reduce_sum(a).e<int64_t>(), a.lengthOf() + 6);
}

}  // namespace
}  // namespace tandem::testing

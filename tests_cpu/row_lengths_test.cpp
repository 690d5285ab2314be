// Rows of every length around those at which a kernel changes its method.
#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

// Gives `check` 67 rows with many ties, among them both zeros, and with infinities and NaNs in some.
void forEachLength(const std::function<void(Random&, const NDArray&)>& check) {
  Random random(3);
  std::vector<int64_t> lengths{127, 129, 255, 256, 257, 1023, 1024, 1025, 2049};
  for (int64_t length = 1; length <= 40; ++length) lengths.push_back(length);
  for (const int64_t length : lengths) {
    std::vector<double> values(67 * length);
    for (double& value : values)
      value = static_cast<double>(below(random, 1 + length / 3)) * (below(random, 2) == 0 ? -1 : 1);
    for (int i = 0; i < 30; ++i) values[below(random, std::ssize(values))] = i < 10 ? kNaN : i < 20 ? kInf : -kInf;
    for (const DataType type : {FLOAT32, FLOAT64, INT64})
      forEachSimdTarget([&] { check(random, vectorOf(values).reshape({67, length}).cast(type)); });
  }
}

TEST(RowLengths, AreSortedStably) {
  forEachLength([](Random& random, const NDArray& x) {
    const bool descending = below(random, 2) == 0;
    for (const char* name : {"sort", "argsort"}) checkInAnyLayout(random, name, {{x}, {}, {1}, {descending}});
    checkInAnyLayout(random, "top_k", {{x}, {}, {1 + x.sizeAt(1) / 20, 1}, {descending}});
  });
}

TEST(RowLengths, HaveTheirExtremesFound) {
  forEachLength([](Random& random, const NDArray& x) {
    for (const char* name : {"argmax", "argmin"}) checkInAnyLayout(random, name, {{x}, {}, {1}});
    // Either zero may be the extreme, so adding one leaves only +0.
    for (const char* name : {"reduce_max", "reduce_min"}) checkInAnyLayout(random, name, {{x + 0}, {}, {1}});
  });
}

TEST(RowLengths, AreUpdatedInPlaceOnlyOnce) {
  for (int64_t length = 120; length <= 200; ++length) {
    const NDArray x = counting({3, length}, FLOAT32);
    const NDArray row = counting({length}, FLOAT32, 1);
    std::vector<long double> wanted(3 * length);
    for (int64_t i = 0; i < 3 * length; ++i) wanted[i] = i + 1 + i % length;
    EXPECT_TRUE(holds(x + row, wanted));
    EXPECT_TRUE(holds(x += row, wanted));
  }
}

}  // namespace
}  // namespace tandem::testing

// The vector loops gather the elements that a formula's short form does not cover. The scalar loop does not, so it
// shows what each must be.
#include <cmath>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/layouts.h"

namespace tandem::testing {
namespace {

NDArray withUnusualShare(int64_t length, double share, Random& random) {
  constexpr float kUnusual[] = {0.25F, 1.5F, 3.75F, -2.5F, -200.25F, 0, -3, 1e-40F, 3e38F, INFINITY, NAN};
  std::vector<float> values(length);
  for (float& value : values) {
    value = std::uniform_real_distribution<float>(4, 100)(random);
    if (std::bernoulli_distribution(share)(random)) value = kUnusual[below(random, std::size(kUnusual))];
  }
  return vectorOf(values);
}

TEST(UnusualElements, GetTheSameBitsAtAnyDensity) {
  Random random(1);
  for (const int64_t length : {45, 2048, 7001}) {
    for (const double share : {0.001, 0.05, 0.32, 0.45, 1.0}) {
      const NDArray x = withUnusualShare(length, share, random);
      const NDArray dOut = withUnusualShare(length, 0.002, random);
      NDArray first;
      forEachSimdTarget([&] {
        const NDArray inPlace = x.dup();
        ops::lgamma(inPlace, inPlace);
        const NDArray results =
            ops::stack({ops::digamma(x), ops::lgamma(x), inPlace, ops::digamma_bp(x, dOut), ops::digamma_bp(x, 3),
                        ops::digamma_bp(-2.5, dOut),
                        grad([&](const NDArray& v) { return ops::reduce_sum(ops::lgamma(v) * dOut); })(x)},
                       0);
        if (first.isEmpty()) first = results;
        EXPECT_TRUE(identical(results, first)) << length << " elements, a share of " << share;
      });
    }
  }
}

TEST(UnusualElements, AreStreamedWithTheOthers) {
  Random random(2);
  const NDArray x = withUnusualShare(4099, 0.05, random);
  EXPECT_TRUE(identical(ops::lgamma(ops::tile(x, {2500})), ops::tile(ops::lgamma(x), {2500})));
}

}  // namespace
}  // namespace tandem::testing

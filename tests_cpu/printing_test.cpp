// The expected texts are what NumPy 2.4 prints.
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

TEST(Printing, IntegersAndBoolsAreAligned) {
  EXPECT_EQ(counting({2, 2, 2}, INT8, -2).toString(), "[[[-2 -1]\n  [ 0  1]]\n\n [[ 2  3]\n  [ 4  5]]]");
  EXPECT_EQ(vectorOf<uint64_t>({UINT64_MAX}).toString(), "[18446744073709551615]");
  EXPECT_EQ(vectorOf<bool>({true, false}).toString(), "[ True False]");
  EXPECT_EQ(counting({0, 3}).toString(), "[]");
}

TEST(Printing, FloatsShareOneNotation) {
  EXPECT_EQ(vectorOf({1.0, -2.5, 1.0 / 3}).toString(), "[ 1.         -2.5         0.33333333]");
  EXPECT_EQ(vectorOf({1.5, kNaN, -kInf}).toString(), "[ 1.5  nan -inf]");
  EXPECT_EQ(vectorOf({1e-5, 12.25, 1e100}).toString(), "[1.000e-005 1.225e+001 1.000e+100]");
  EXPECT_EQ(vectorOf<float>({0.1F, 0.25F}).toString(), "[0.1  0.25]");
  EXPECT_EQ(vectorOf({0.1, 1.0 / 3}).cast(FLOAT16).toString(), "[0.1    0.3333]");
}

TEST(Printing, AScalarHasAllItsDigits) {
  EXPECT_EQ(NDArray(1.0 / 3).toString(), "0.3333333333333333");
  EXPECT_EQ(NDArray(2.0).toString(), "2.0");
  EXPECT_EQ(NDArray(1e16).toString(), "1e+16");
  EXPECT_EQ(::testing::PrintToString(NDArray(true)), "True");
}

TEST(Printing, LongRowsWrapAndLargeArraysAreSummarised) {
  EXPECT_EQ(counting({26}, INT32).toString(),
            "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
  EXPECT_EQ(counting({1001}, INT32).toString(), "[   0    1    2 ...  998  999 1000]");
  EXPECT_EQ(NDArray(1).broadcastTo({int64_t{1} << 40, 2}).toString(),
            "[[1 1]\n [1 1]\n [1 1]\n ...\n [1 1]\n [1 1]\n [1 1]]");
  EXPECT_ERROR(BAD_SHAPE, "would show over", NDArray(1).broadcastTo(std::vector<int64_t>(32, 2)).toString());
}

}  // namespace
}  // namespace tandem::testing

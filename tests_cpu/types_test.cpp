#include <bit>
#include <cmath>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

TEST(Types, HaveTheCodesAndExtrasOfLibnd4j) {
  const std::tuple<DataType, int, int64_t, int> rows[] = {
      {BOOL, 1, 524288, 1},    {FLOAT16, 3, 4096, 2},    {FLOAT32, 5, 8192, 4},    {FLOAT64, 6, 16384, 8},
      {INT8, 7, 32768, 1},     {INT16, 8, 65536, 2},     {INT32, 9, 131072, 4},    {INT64, 10, 262144, 8},
      {UINT8, 11, 8421376, 1}, {UINT16, 12, 8454144, 2}, {UINT32, 13, 8519680, 4}, {UINT64, 14, 8650752, 8},
      {BFLOAT16, 17, 2048, 2}};
  for (const auto& [type, code, extras, size] : rows) {
    const ShapeInfo info(type, {2});
    EXPECT_EQ(static_cast<int>(type), code);
    EXPECT_EQ(shape::extra(info.words()), extras);
    EXPECT_EQ(shape::dataType(info.words()), type);
    EXPECT_EQ(sizeOf(type), size);
  }
  EXPECT_ERROR(BAD_DATA_TYPE, "2 is not the code of a dtype", NDArrayFactory::zeros({1}, static_cast<DataType>(2)));
  EXPECT_ERROR(BAD_DATA_TYPE, "cast: 4294967301 is not the code",
               OpRegistry::get("cast").evaluate({1}, {}, {0x100000005}));
}

TEST(Types, PromoteAsNumPyDoes) {
  // numpy.promote_types, in NumPy's type characters and in the order of kAllTypes. E is bfloat16.
  constexpr std::string_view kLetters = "?bhilBHILeEfd";
  constexpr std::string_view kTable[] = {"?bhilBHILeEfd", "bbhilhildeEfd", "hhhilhildfffd", "iiiiliilddddd",
                                         "llllllllddddd", "BhhilBHILeEfd", "HiiilHHILfffd", "IllllIIILdddd",
                                         "LddddLLLLdddd", "eefddefddeffd", "EEfddEfddfEfd", "fffddffddfffd",
                                         "ddddddddddddd"};
  for (int a = 0; a < 13; ++a) {
    for (int b = 0; b < 13; ++b) {
      EXPECT_EQ(promoteTypes(kAllTypes[a], kAllTypes[b]), kAllTypes[kLetters.find(kTable[a][b])])
          << kAllTypes[a] << " " << kAllTypes[b];
    }
  }
}

TEST(Types, HostScalarsAreWeak) {
  const auto typeOf = [](DataType type, const NDArray& scalar) {
    return (NDArrayFactory::ones({2}, type) * scalar).dataType();
  };
  EXPECT_EQ(typeOf(FLOAT16, 0.5), FLOAT16);
  EXPECT_EQ(typeOf(FLOAT32, 1e300), FLOAT32);
  EXPECT_EQ(typeOf(UINT8, int64_t{2}), UINT8);
  EXPECT_EQ(typeOf(UINT64, UINT64_MAX), UINT64);
  EXPECT_EQ(typeOf(INT8, 0.5F), FLOAT64);
  EXPECT_EQ(typeOf(BOOL, 2), INT64);
  EXPECT_EQ(typeOf(BOOL, true), BOOL);
  EXPECT_EQ(typeOf(FLOAT32, NDArrayFactory::scalar(0.5)), FLOAT64);
  // The scalar becomes a float16 first: 1 + 2^-11 is then a tie, which goes to even.
  EXPECT_TRUE(holds(NDArrayFactory::ones({1}, FLOAT16) + (0x1p-11 + 0x1p-23), {1}));
  EXPECT_TRUE(holds(vectorOf<uint8_t>({150}) / 300, {0.5}));
}

TEST(Types, AWeakIntegerMustFit) {
  const NDArray bytes = vectorOf<uint8_t>({1});
  EXPECT_ERROR(BAD_INPUT, "add: the scalar 300 is out of range for uint8", bytes + 300);
  EXPECT_ERROR(BAD_INPUT, "assign: the scalar -1 is out of range for uint8", bytes.assign(-1));
  EXPECT_ERROR(BAD_INPUT, "out of range for int64", vectorOf<int64_t>({1}) + UINT64_MAX);
  EXPECT_TRUE(holds(bytes, {1}));
}

TEST(Types, AFloatSaturatesAsAnInteger) {
  forEachSimdTarget([] {
    for (const DataType from : {FLOAT32, FLOAT64, BFLOAT16}) {
      const NDArray x = vectorOf({kNaN, kInf, -kInf, 1e30, -1e30, -0.75, 2.75, -2.75, 0x1p31, 0x1p63, 0x1p64})
                            .cast(from)
                            .broadcastTo({9, 11})
                            .dup('c');
      EXPECT_TRUE(holds(x.cast(INT8).slice({3}), {0, 127, -128, 127, -128, 0, 2, -2, 127, 127, 127}));
      EXPECT_TRUE(holds(x.cast(UINT16).slice({3}), {0, 65535, 0, 65535, 0, 0, 2, 0, 65535, 65535, 65535}));
      EXPECT_TRUE(holds(x.cast(INT32).slice({3}),
                        {0, INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN, 0, 2, -2, INT32_MAX, INT32_MAX, INT32_MAX}));
      EXPECT_TRUE(holds(x.cast(INT64).slice({3}),
                        {0, INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN, 0, 2, -2, 0x1p31, INT64_MAX, INT64_MAX}));
      EXPECT_TRUE(
          holds(x.cast(UINT64).slice({3}), {0, UINT64_MAX, 0, UINT64_MAX, 0, 0, 2, 0, 0x1p31, 0x1p63, UINT64_MAX}));
      EXPECT_TRUE(holds(x.cast(BOOL).slice({3}), std::vector<long double>(11, 1)));
    }
  });
}

TEST(Types, AnyNonzeroByteIsTrue) {
  std::vector<uint8_t> bytes{0, 1, 2, 128, 255};
  const NDArray flags(DataBuffer::wrap(bytes.data(), 5), ShapeInfo(BOOL, {5}));
  EXPECT_TRUE(holds(ops::reduce_sum(flags), {4}));
  EXPECT_TRUE(holds(flags.cast(FLOAT32), {0, 1, 1, 1, 1}));
  EXPECT_TRUE(holds(flags * flags, {0, 1, 1, 1, 1}));
  EXPECT_EQ(flags.e<int>(3), 1);
  EXPECT_EQ(flags.toVector<bool>(), std::vector<bool>({false, true, true, true, true}));
}

// Every number of a 16-bit type, from its definition: the non-negative finite ones, and then the power of two beyond.
std::vector<double> ladderOf(int fractionBits, int bias) {
  std::vector<double> ladder;
  for (int bits = 0; bits <= (2 * bias + 1) << fractionBits; ++bits) {
    const int exponent = bits >> fractionBits;
    const int fraction = bits & ((1 << fractionBits) - 1);
    ladder.push_back(std::ldexp(exponent == 0 ? fraction : fraction + (1 << fractionBits),
                                std::max(exponent, 1) - bias - fractionBits));
  }
  return ladder;
}

// Rounding is monotonic, so every number, every midpoint and both neighbours of each midpoint decide all of it.
template <class Wide>
void checkSixteenBits(DataType type, const std::vector<double>& ladder) {
  std::vector<Wide> inputs;
  std::vector<long double> wanted;
  for (const int sign : {1, -1}) {
    const auto expect = [&](Wide input, size_t step) {
      inputs.push_back(sign * input);
      wanted.push_back(sign * (step + 1 == ladder.size() ? kInf : ladder[step]));
    };
    for (size_t step = 0; step + 1 < ladder.size(); ++step) {
      const auto middle = static_cast<Wide>((ladder[step] + ladder[step + 1]) / 2);
      expect(static_cast<Wide>(ladder[step]), step);
      expect(std::nextafter(middle, Wide{0}), step);
      expect(middle, step + step % 2);
      expect(std::nextafter(middle, static_cast<Wide>(kInf)), step + 1);
    }
    expect(std::numeric_limits<Wide>::max(), ladder.size() - 1);
    expect(static_cast<Wide>(kInf), ladder.size() - 1);
  }
  inputs.insert(inputs.end(),
                {static_cast<Wide>(std::bit_cast<float>(0x7f800001)), static_cast<Wide>(std::bit_cast<float>(~0U))});
  wanted.insert(wanted.end(), 2, kNaN);
  forEachSimdTarget([&] {
    const NDArray narrow = vectorOf(inputs).cast(type);
    EXPECT_TRUE(holds(narrow, wanted));
    EXPECT_TRUE(holds(narrow.cast(dataTypeOf<Wide>), wanted));
  });
}

TEST(Types, SixteenBitFloatsRoundOnceToNearestEven) {
  for (const auto& [type, ladder] : {std::pair(FLOAT16, ladderOf(10, 15)), {BFLOAT16, ladderOf(7, 127)}}) {
    checkSixteenBits<float>(type, ladder);
    checkSixteenBits<double>(type, ladder);
  }
  // Just above a midpoint, by less than a double or a float can hold.
  EXPECT_TRUE(holds(vectorOf<int64_t>({(257LL << 54) + 1, -(257LL << 54) - 1, 257LL << 54}).cast(BFLOAT16),
                    {258 * 0x1p54, -258 * 0x1p54, 0x1p62}));
  EXPECT_TRUE(holds(vectorOf<int32_t>({(257 << 22) + 1}).cast(BFLOAT16), {258 * 0x1p22}));
}

template <class T>
int bytesPlus(int extra) {
  return static_cast<int>(sizeof(T)) + extra;
}
TND_BUILD_SINGLE_TEMPLATE(template int bytesPlus, (int extra), TND_NUMERIC_TYPES);

template <class X, class Y>
std::pair<DataType, DataType> pairOf() {
  return {dataTypeOf<X>, dataTypeOf<Y>};
}

TEST(Types, SelectorsCallTheInstanceOfADtype) {
  for (const DataType type : kAllTypes)
    EXPECT_EQ(TND_BUILD_SINGLE_SELECTOR(type, bytesPlus, (10), TND_ALL_TYPES), sizeOf(type) + 10);
  EXPECT_EQ(TND_BUILD_DOUBLE_SELECTOR(BFLOAT16, INT64, pairOf, (), TND_FLOAT_TYPES, TND_INDEXING_TYPES),
            std::pair(BFLOAT16, INT64));
  EXPECT_ERROR(BAD_DATA_TYPE, "dtype float32 is not one of int32, int64",
               TND_BUILD_SINGLE_SELECTOR(FLOAT32, bytesPlus, (0), TND_INDEXING_TYPES));
  EXPECT_FALSE(TND_TYPE_SET(TND_INTEGER_TYPES).contains(BOOL));
}

}  // namespace
}  // namespace tandem::testing

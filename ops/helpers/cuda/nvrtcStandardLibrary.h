// NVRTC has no standard library, and CUDA's own would triple the time of a compilation. This is what the formulas use.
#pragma once

namespace tandem::internal::cuda {

inline constexpr const char* kStandardNames[] = {"cmath",  "cstdint",     "cstring",    "iosfwd",
                                                 "limits", "string_view", "type_traits"};
inline constexpr const char* kStandardLibrary = R"(
#ifndef TND_STANDARD_LIBRARY
#define TND_STANDARD_LIBRARY
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;

namespace std {
using ::acos, ::asin, ::atan, ::atan2, ::cos, ::fmod, ::pow, ::sin, ::tan;
class ostream;
class string_view;

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class A>
inline constexpr bool is_same_v<A, A> = true;

template <bool kFirst, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool kFirst, class A, class B>
using conditional_t = typename conditional<kFirst, A, B>::type;

template <class T, class... Members>
inline constexpr bool is_among = (is_same_v<T, Members> || ...);
template <class T>
inline constexpr bool is_floating_point_v = is_among<T, float, double>;
template <class T>
inline constexpr bool is_unsigned_v = is_among<T, bool, uint8_t, uint16_t, uint32_t, uint64_t>;
template <class T>
inline constexpr bool is_integral_v = is_unsigned_v<T> || is_among<T, int8_t, int16_t, int32_t, int64_t>;
template <class T>
inline constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;
template <class T>
inline constexpr bool is_signed_v = is_arithmetic_v<T> && !is_unsigned_v<T>;

template <class T>
inline constexpr bool is_class_v = __is_class(T);
template <class T>
using make_signed_t = conditional_t<sizeof(T) == 1, int8_t,
                                    conditional_t<sizeof(T) == 2, int16_t, conditional_t<sizeof(T) == 4, int32_t, int64_t>>>;

template <class T>
struct numeric_limits;
template <>
struct numeric_limits<double> {
  static constexpr double infinity() { return __builtin_bit_cast(double, 0x7ff0000000000000UL); }
  static constexpr double quiet_NaN() { return __builtin_bit_cast(double, 0x7ff8000000000000UL); }
};
}
#endif
)";

}  // namespace tandem::internal::cuda

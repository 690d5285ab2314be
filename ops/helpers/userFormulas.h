// What the files that tandem_add_kernels generates for a user's formulas share. There is one file for each instruction
// set and one for the device, in which TND_BUILD_FORMULA specialises tndKernelsOf, and one that links them up. The
// linker finds them all by name, so no code of an instruction set runs before it has been chosen.
#pragma once

#include <string_view>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TND_TARGET_TAG(name)                         \
  struct name {                                      \
    static constexpr std::string_view kName = #name; \
  }

namespace tandem::internal::targets {
TND_TARGET_TAG(scalar);
TND_TARGET_TAG(avx2);
TND_TARGET_TAG(avx512);
TND_TARGET_TAG(neon);
TND_TARGET_TAG(cuda);
TND_TARGET_TAG(emulator);
}  // namespace tandem::internal::targets

#define TND_DECLARE_KERNELS_OF(Name)                                               \
  static_assert(Name::kOutputs == 1, "a formula of your own has only one output"); \
  template <class Target>                                                          \
  const void* tndKernelsOf(Name*, Target)

// It is inline, as two calls of tandem_add_kernels may share a header, and is emitted for another file to call.
#define TND_DEFINE_KERNELS_OF(Name, kernels)                                                      \
  TND_DECLARE_KERNELS_OF(Name);                                                                   \
  template <>                                                                                     \
  [[gnu::used]] inline const void* tndKernelsOf(Name*, ::tandem::internal::targets::TND_TARGET) { \
    return kernels;                                                                               \
  }                                                                                               \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)

namespace tandem::internal {

template <class Formula>
inline constexpr bool kTakesRows = requires { Formula::kTakesRows; };

}  // namespace tandem::internal

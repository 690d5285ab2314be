#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tandem::internal {

/// Gives the thread IEEE's default arithmetic until the scope ends: rounding to nearest, subnormals kept, no traps.
/// Loading a library built with -ffast-math is enough to change these for some threads and not for others.
class FloatEnvironment {
 public:
  FloatEnvironment() {
    if (changed()) write(kDefault);
  }
  ~FloatEnvironment() {
    if (changed()) write(saved_);
  }
  FloatEnvironment(const FloatEnvironment&) = delete;
  FloatEnvironment& operator=(const FloatEnvironment&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kDefault = 0x1f80;
  static constexpr uint64_t kFlags = 0x3f;
  static uint64_t read() { return _mm_getcsr(); }
  static void write(uint64_t state) { _mm_setcsr(static_cast<unsigned>(state)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kDefault = 0;
  static constexpr uint64_t kFlags = 0;
  static uint64_t read() {
    uint64_t state;
    asm volatile("mrs %0, fpcr" : "=r"(state));
    return state;
  }
  static void write(uint64_t state) { asm volatile("msr fpcr, %0" : : "r"(state) : "memory"); }
#else
#error "Tandem supports x86-64 and AArch64"
#endif

  bool changed() const { return (saved_ & ~kFlags) != kDefault; }

  uint64_t saved_ = read();
};

}  // namespace tandem::internal

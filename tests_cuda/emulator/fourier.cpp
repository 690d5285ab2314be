// The stand-in for cuFFT. It checks what the manual asks of the arguments, and calls the CPU's complex transform. As
// cuFFT may, it destroys the input of a transform to real numbers, and gives nonsense if that is no real array's
// spectrum.
#include "ops/helpers/params/fourier.h"

#include <cufft.h>
#include <tandem/array/ShapeInfo.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "ops/helpers/registry.h"
#include "tests_cuda/emulator/standIns.h"

using namespace tandem;
using namespace tandem::internal;

struct FourierPlanStandIn : LibraryHandle {
  bool allocates = true;
  void* work = nullptr;
  cufftType type{};
  // The batch, and then the lengths.
  Shape extents;
};

namespace {

constexpr int kWorkBytes = 24;
using Number = std::complex<double>;

void transformEveryAxis(std::vector<Number>& numbers, const Shape& extents, FourierKind kind) {
  auto* data = reinterpret_cast<std::byte*>(numbers.data());
  constexpr int64_t kSize = sizeof(Number);
  int64_t inner = 1;
  for (size_t axis = extents.size() - 1; axis > 0; inner *= extents[axis--]) {
    const Shape strides{extents[axis] * inner * kSize, kSize, inner * kSize};
    const Shape lines{std::ssize(numbers) / (extents[axis] * inner), inner, extents[axis]};
    runKernel(LaunchContext::cpu(), FourierParams{kind, DataType::FLOAT64, 1, lines, data, data, strides, strides});
  }
}

// T is the type of a real number.
template <class T>
cufftResult execute(cufftHandle plan, cufftType type, FourierKind kind, T* from, T* to) {
  if (plan->type != type || (!plan->allocates && !emulator::holds(plan, static_cast<char*>(plan->work), kWorkBytes)))
    return CUFFT_INVALID_PLAN;
  const Shape extents = plan->extents;
  const bool fromReal = kind == FourierKind::FROM_REAL;
  const bool toReal = kind == FourierKind::TO_REAL;
  const int64_t n = extents[extents.size() - 1];
  const int64_t kept = fromReal || toReal ? n / 2 + 1 : n;
  const int64_t lines = ShapeInfo(DataType::BOOL, extents).length() / n;
  const int64_t fromCount = lines * (fromReal ? n : 2 * kept);
  const auto isUsable = [&](T* data, int64_t count) {
    return reinterpret_cast<uintptr_t>(data) % (2 * sizeof(T)) == 0 &&
           emulator::holds(plan, data, static_cast<int>(count));
  };
  // A real array in place would need padded rows. Tandem makes real arrays along one axis only.
  const bool isValid = isUsable(from, fromCount) && isUsable(to, lines * (toReal ? n : 2 * kept)) &&
                       (from != to || !(fromReal || toReal)) && (!toReal || extents.size() == 2);
  return emulator::queue(plan, isValid, CUFFT_INVALID_VALUE, [=] {
    std::vector<Number> numbers(lines * n);
    for (int64_t at = 0; at < lines * n; ++at) {
      const int64_t k = at % n;
      const T* pair = from + 2 * (at / n * kept + (k < kept ? k : n - k));
      numbers[at] = fromReal ? Number(from[at]) : Number(pair[0], k < kept ? pair[1] : -pair[1]);
      if (toReal && 2 * k % n == 0 && pair[1] != 0) numbers[at] = NAN;
    }
    if (toReal) std::fill_n(from, fromCount, NAN);
    transformEveryAxis(numbers, extents,
                       toReal || kind == FourierKind::INVERSE ? FourierKind::INVERSE : FourierKind::FORWARD);
    for (int64_t at = 0; at < lines * n; ++at) {
      if (toReal) {
        to[at] = static_cast<T>(numbers[at].real());
      } else if (at % n < kept) {
        reinterpret_cast<std::complex<T>*>(to)[at / n * kept + at % n] = numbers[at];
      }
    }
  });
}

template <class T>
T* partsOf(std::complex<T>* numbers) {
  return reinterpret_cast<T*>(numbers);
}

FourierKind kindOf(int direction) { return direction == CUFFT_FORWARD ? FourierKind::FORWARD : FourierKind::INVERSE; }

}  // namespace

cufftResult cufftCreate(cufftHandle* plan) { return *plan = new FourierPlanStandIn, CUFFT_SUCCESS; }
cufftResult cufftDestroy(cufftHandle plan) { return delete plan, CUFFT_SUCCESS; }
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates) {
  return plan->allocates = allocates != 0, CUFFT_SUCCESS;
}
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) { return plan->stream = stream, CUFFT_SUCCESS; }
cufftResult cufftSetWorkArea(cufftHandle plan, void* memory) { return plan->work = memory, CUFFT_SUCCESS; }

// Without extents, the strides and distances are ignored. NOLINTBEGIN(readability-non-const-parameter): as in cuFFT
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* inputExtents,
                                long long /*inputStride*/, long long /*inputDistance*/, long long* outputExtents,
                                long long /*outputStride*/, long long /*outputDistance*/, cufftType type,
                                long long batch, size_t* workBytes) {
  if (rank < 1 || rank > 3 || inputExtents != nullptr || outputExtents != nullptr) return CUFFT_INVALID_VALUE;
  plan->extents = {batch};
  for (const long long length : std::span(lengths, rank)) plan->extents.push_back(length);
  plan->type = type;
  *workBytes = kWorkBytes;
  return std::ranges::min(plan->extents) < 1 ? CUFFT_INVALID_SIZE : CUFFT_SUCCESS;
}
// NOLINTEND(readability-non-const-parameter)

cufftResult cufftExecC2C(cufftHandle plan, cuComplex* from, cuComplex* to, int direction) {
  return execute(plan, CUFFT_C2C, kindOf(direction), partsOf(from), partsOf(to));
}
cufftResult cufftExecR2C(cufftHandle plan, float* from, cuComplex* to) {
  return execute(plan, CUFFT_R2C, FourierKind::FROM_REAL, from, partsOf(to));
}
cufftResult cufftExecC2R(cufftHandle plan, cuComplex* from, float* to) {
  return execute(plan, CUFFT_C2R, FourierKind::TO_REAL, partsOf(from), to);
}
cufftResult cufftExecZ2Z(cufftHandle plan, cuDoubleComplex* from, cuDoubleComplex* to, int direction) {
  return execute(plan, CUFFT_Z2Z, kindOf(direction), partsOf(from), partsOf(to));
}
cufftResult cufftExecD2Z(cufftHandle plan, double* from, cuDoubleComplex* to) {
  return execute(plan, CUFFT_D2Z, FourierKind::FROM_REAL, from, partsOf(to));
}
cufftResult cufftExecZ2D(cufftHandle plan, cuDoubleComplex* from, double* to) {
  return execute(plan, CUFFT_Z2D, FourierKind::TO_REAL, partsOf(from), to);
}

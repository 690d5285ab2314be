// Matrix products. A batch along one axis has strides, and one along several has a table of addresses.
#include "blas/cuda/batches.h"
#include "blas/cuda/libraries.h"
#include "blas/cuda/routines.h"
#include "ops/helpers/typeLists.h"

namespace tandem::internal::cuda {
namespace {

// These names are overloaded in C++, so their signatures are spelled out, and checked against the header's.
using StridedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                   const void*, cudaDataType, int, long long, const void*, cudaDataType, int, long long,
                                   const void*, void*, cudaDataType, int, long long, int, cublasComputeType_t,
                                   cublasGemmAlgo_t);
static_assert(std::is_pointer_v<decltype(static_cast<StridedGemm*>(cublasGemmStridedBatchedEx))>);
using ListedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                  const void* const*, cudaDataType, int, const void* const*, cudaDataType, int,
                                  const void*, void* const*, cudaDataType, int, int, cublasComputeType_t,
                                  cublasGemmAlgo_t);
static_assert(std::is_pointer_v<decltype(static_cast<ListedGemm*>(cublasGemmBatchedEx))>);

template <class T>
cudaDataType cudaTypeOf() {
  if (std::is_same_v<T, float16>) return CUDA_R_16F;
  if (std::is_same_v<T, bfloat16>) return CUDA_R_16BF;
  return std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;
}

// Where the matrices of a, b and c are.
struct BatchLayout {
  explicit BatchLayout(const MatmulParams& params)
      : first{params.first.a.data, params.first.b.data, params.first.c.data},
        count(params.count()),
        rank(1 + static_cast<int>(params.extents.size())) {
    const int64_t inner[] = {params.inner.a, params.inner.b, params.inner.c};
    for (int axis = 0; axis < rank; ++axis) {
      extents[axis] = axis == 0 ? params.inner.count : params.extents[axis - 1];
      for (int i = 0; i < 3; ++i) {
        steps[i][axis] = (axis == 0 ? inner[i] : params.strides[i][axis - 1]) *
                         sizeOf(i < 2 ? params.first.type : params.first.resultType);
      }
    }
  }

  bool isAlignedTo(int bytes) const {
    uintptr_t bits = 0;
    for (int i = 0; i < 3; ++i) {
      bits |= reinterpret_cast<uintptr_t>(first[i]);
      for (int axis = 0; axis < rank; ++axis) bits |= static_cast<uintptr_t>(steps[i][axis]);
    }
    return bits % bytes == 0;
  }

  std::byte* first[3];
  int64_t count;
  int rank;
  int64_t extents[kMaxRank]{};
  int64_t steps[3][kMaxRank]{};
};

/// Writes the addresses of all of a's matrices, then b's, and then c's.
__global__ void __launch_bounds__(kBlockThreads)
    listMatricesKernel(const __grid_constant__ BatchLayout layout, std::byte** addresses) {
  for (int64_t at = firstOfThread(); at < 3 * layout.count; at += threadsInGrid()) {
    const int64_t operand = at / layout.count;
    std::byte* address = layout.first[operand];
    int64_t index = at % layout.count;
    for (int axis = 0; axis < layout.rank; index /= layout.extents[axis++])
      address += index % layout.extents[axis] * layout.steps[operand][axis];
    addresses[at] = address;
  }
}

}  // namespace

void multiplyFloats(const LaunchContext& context, const MatmulParams& params) {
  using enum DataType;
  const blas::Gemm& p = params.first;
  const cudaDataType type = TND_BUILD_SINGLE_SELECTOR(p.type, cudaTypeOf, (), TND_FLOAT_TYPES);
  const cudaDataType resultType = TND_BUILD_SINGLE_SELECTOR(p.resultType, cudaTypeOf, (), TND_FLOAT_TYPES);
  const cublasComputeType_t compute = p.type == FLOAT64                  ? CUBLAS_COMPUTE_64F
                                      : p.type == FLOAT32 && p.allowTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                         : CUBLAS_COMPUTE_32F;
  const float singles[] = {static_cast<float>(p.alpha), static_cast<float>(p.beta)};
  const void* alpha = p.type == FLOAT64 ? static_cast<const void*>(&p.alpha) : singles;
  const void* beta = p.type == FLOAT64 ? static_cast<const void*>(&p.beta) : singles + 1;
  const BlasHandle handle(context);
  const auto call = [&](const auto& function, auto... operands) {
    function(handle, transposeIf(p.a.transposed), transposeIf(p.b.transposed), narrow(p.m), narrow(p.n), narrow(p.k),
             alpha, operands..., compute, CUBLAS_GEMM_DEFAULT);
  };

  // cuBLAS cannot see the addresses in a table, and takes them to be aligned to 16 bytes.
  if (const BatchLayout layout(params); layout.rank > 1 && layout.isAlignedTo(16)) {
    const Scratch table(context, 3 * layout.count * int64_t{sizeof(void*)});
    launchOver(context, listMatricesKernel, 3 * layout.count, layout, table.as<std::byte*>());
    return inBatches(layout.count, [&](int64_t first, int count) {
      void* const* a = table.as<void*>() + first;
      call(LibraryFunction<ListedGemm>{"cublasGemmBatchedEx"}, a, type, narrow(p.a.ld), a + layout.count, type,
           narrow(p.b.ld), beta, a + 2 * layout.count, resultType, narrow(p.c.ld), count);
    });
  }
  const blas::Repeat repeat = params.inner;
  for (int64_t line = 0; line < params.count(); line += repeat.count) {
    inBatches(repeat.count, [&](int64_t first, int count) {
      const blas::Gemm at = params.at(line + first);
      call(LibraryFunction<StridedGemm>{"cublasGemmStridedBatchedEx"}, at.a.data, type, narrow(p.a.ld), repeat.a,
           at.b.data, type, narrow(p.b.ld), repeat.b, beta, at.c.data, resultType, narrow(p.c.ld), repeat.c, count);
    });
  }
}

}  // namespace tandem::internal::cuda

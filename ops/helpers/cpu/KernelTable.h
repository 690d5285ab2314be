// The innermost loops of the CPU back end. The files in simd/ are compiled once for each instruction set, and fill one
// table each; everything else on the CPU is compiled once and knows no element types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "array/typeTable.h"
#include "blas/matrices.h"
#include "ops/helpers/cpu/rows.h"
#include "ops/helpers/tasks.h"
#include "ops/math/FoldFacts.h"
#include "ops/math/formulas.h"
#include "ops/math/logspace.h"

namespace tandem::internal {

inline constexpr int kCacheLine = 64;

/// Contiguous operands, as a whole number of a kernel's chunks.
struct Run {
  static constexpr int kMaxInputs = 3;
  static constexpr int kMaxOutputs = 2;
  static constexpr int kMaxChunkBytes = 256;

  const std::byte* in[kMaxInputs];
  /// The bytes of a chunk, or 0 for an input that repeats its one chunk.
  int64_t step[kMaxInputs];
  std::byte* out[kMaxOutputs];
  int64_t chunks;
  /// The run is repeated for this many rows, which are so many bytes apart in the inputs and then in the outputs.
  int64_t rows = 1;
  int64_t rowStride[kMaxInputs + kMaxOutputs];
  /// Write past the cache. The outputs are then aligned to a cache line.
  bool stream;
};

struct MapKernel {
  void (*run)(const Run&);
  int inputs;
  int outputs;
  int elementBytes;
  int chunkBytes;  ///< A power of two.
  int cost;
};

/// A rectangle of elements, with strides in bytes.
struct Block {
  std::byte* data;
  DataType type;
  int64_t rowStride;
  int64_t colStride;
};

struct BlockSize {
  int64_t rows;
  int64_t cols;

  friend bool operator==(const BlockSize&, const BlockSize&) = default;
};

/// Adds a block of values, times a block of factors if there is one, to accumulators. Those of float32 values are
/// doubles, those of float64 values are Pairs kept in two planes, and integers are 64-bit and wrap.
struct SumBlock {
  /// Rows are contiguous; or, for the factor of a sum down the columns, one repeated value each.
  Block values;
  Block factors;
  BlockSize size;
  std::byte* sums;
  /// In accumulators.
  int64_t sumRowStride;
  int64_t lowPlane;

  /// Floats with contiguous factors can also be multiplied by `productFactors` into `products`, in the same loop. Those
  /// factors are one for each accumulator. With `stream`, the products' rows are aligned to cache lines.
  Block productFactors{};
  Block products{};
  bool stream = false;
  /// The values come from memory. For those in the cache, prefetching only costs time.
  bool prefetch = false;
};

struct SumKernels {
  /// Each row goes into one accumulator.
  void (*alongRows)(const SumBlock&);
  /// Each column goes into one accumulator, or each element if the accumulators have a row stride.
  void (*downColumns)(const SumBlock&);
};

/// Folds a block of values, whose rows are contiguous, into a reducer's states. Their slots lie in planes.
struct FoldBlock {
  Block values;
  BlockSize size;
  std::byte* states;
  int64_t planeBytes;
  /// In states.
  int64_t stateRowStride;
  /// One for each state.
  const double* centres;
  int64_t position;
  int64_t positionRowStep;
  int64_t positionColStep;
  bool prefetch;
};

struct FoldKernels {
  DataType input;
  DataType result;
  int slotBytes;
  int cost;
  /// The pass that comes before this one, or null.
  const FoldKernels* centre;

  void (*start)(std::byte* states, int64_t planeBytes, int64_t count);
  /// As in SumKernels.
  void (*alongRows)(const FoldBlock&);
  void (*downColumns)(const FoldBlock&);
  void (*merge)(std::byte* states, std::byte* others, int64_t planeBytes, int64_t count);
  void (*finish)(std::byte* states, int64_t planeBytes, int64_t count, const double* centres, math::FoldFacts,
                 std::byte* results);
};

/// A carry is a state for each of the `inner` lines, in two planes of 8-byte slots.
struct ScanKernels {
  static constexpr int64_t kMaxInner = 512;

  /// Writes only the carry that follows the lines.
  void (*total)(const Scan&, std::byte* carry);
  /// Starts from the carry, unless it is null, and spoils it.
  void (*scan)(const Scan&, std::byte* carry);
  void (*merge)(std::byte* carry, std::byte* earlier, int64_t inner);
};

__extension__ using Uint128 = unsigned __int128;

struct SortKernels {
  /// The unsigned keys of `count` elements of a row.
  void (*makeKeys)(const Sort&, int64_t row, int64_t first, int64_t count, void* keys);
  /// Writes the results that a row's sorted keys [begin, end) stand for.
  void (*write)(const Sort&, int64_t row, const void* keys, int64_t begin, int64_t end);
  /// Sorts rows [begin, end), as many at once as a cache line has elements. It needs two lines for each of a row's.
  void (*shortRows)(const Sort&, int64_t begin, int64_t end, std::byte* scratch);
};

struct TaskKernel {
  /// Runs the points numbered [begin, end), with k fastest.
  void (*run)(const void* task, TaskGrid grid, int64_t begin, int64_t end);
  int cost;
};

struct LogspaceKernels {
  static constexpr int kPadding = 32;

  /// Logspace::at or ratioAt for first, first + step, and so on. The arrays hold a multiple of kPadding.
  void (*powers)(const math::Logspace&, bool ratios, int64_t first, int64_t step, int64_t count, double* high,
                 double* low);
  /// Logspace::scale for a whole row, into float32 and into float64.
  void (*scaleRow[2])(math::Pair<double> first, const double* high, const double* low, int count, std::byte* out,
                      bool stream);
};

/// The greatest m and k of KernelTable::multiply.
inline constexpr int64_t kProductTile = 64;

struct KernelTable {
  /// By formula and by the row of the compute type.
  MapKernel map[math::AllFormulas::kCount][kTypeCount];
  /// By log2 of the element's size.
  MapKernel copy[4];
  void (*move[4])(const Block& to, const Block& from, BlockSize size);
  /// By the rows of the source and target types.
  void (*convert[kTypeCount][kTypeCount])(std::byte* to, const std::byte* from, int64_t count, bool prefetch);
  /// For float32, float64 and int64.
  SumKernels sum[3];
  /// Sums and products, of the same three types.
  ScanKernels scan[2][3];
  /// By the eighths of the bytes of an element and of a key.
  SortKernels sort[2][3];
  const FoldKernels* (*fold)(Fold fold, DataType input);
  /// For float32 and float64.
  void (*normalizeRow[2])(const RowJob&);
  /// For float32, float64, and integers of 32 and 64 bits.
  void (*multiply[4])(const blas::Gemm&, blas::Repeat);
  TaskKernel tasks[AllTasks::kCount];
  LogspaceKernels logspace;
  /// Orders streamed stores before what follows.
  void (*finishStreaming)();
};

/// The table of the best instruction set that the processor has, or of the one that TANDEM_SIMD names.
const KernelTable& kernels();

}  // namespace tandem::internal

#include <algorithm>

#include "ops/helpers/cpu/simd/philox.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/helpers/tasks/indexing.h"
#include "ops/helpers/tasks/pivots.h"
#include "ops/helpers/tasks/random.h"
#include "ops/helpers/tasks/series.h"

namespace tandem::internal::TND_TARGET {
namespace {

// Calls `visit(row, first, last)` for the pieces of rows of `width` that [begin, end) covers.
template <class Visitor>
TND_INLINE void forEachPiece(int64_t width, int64_t begin, int64_t end, const Visitor& visit) {
  for (int64_t row = begin / width, first = begin % width; row * width < end; ++row, first = 0) {
    visit(row, first, std::min(width, end - row * width));
  }
}

template <class T, class Task>
TND_INLINE void drawInBatches(const Task& task, int64_t first, int64_t last) {
  for (; first < last; first += kDrawBatch) {
    uint64_t words[2][kDrawBatch];
    const int64_t count = std::min(kDrawBatch, last - first);
    drawBits(task.stream, first, count, words);
    for (int64_t n = 0; n < count; ++n) task.template write<T>(first + n, words[0][n], words[1][n]);
  }
}

// The task is a copy, so that the compiler knows that no store changes it.
template <class Task, class T>
void runPoints(const Task task, TaskGrid grid, int64_t begin, int64_t end) {
  if constexpr (requires { task.strides; } || std::is_same_v<Task, FillMasked>) {
    if (grid.k > 1) {
      int64_t i = begin / grid.k / grid.j;
      int64_t j = begin / grid.k % grid.j;
      return forEachPiece(grid.k, begin, end, [&](int64_t /*row*/, int64_t first, int64_t last) {
        if constexpr (std::is_same_v<Task, Gather>) {
          task.template moveRow<T>(i, j, first, last);
        } else {
          for (int64_t k = first; k < last; ++k) task.template at<T>(i, j, k);
        }
        if (++j == grid.j) j = 0, ++i;
      });
    }
  }
  forEachPiece(grid.j, begin, end, [&](int64_t i, int64_t first, int64_t last) {
    if constexpr (requires { task.template write<T>(0, 0, 0); }) {
      drawInBatches<T>(task, first, last);
    } else if constexpr (std::is_same_v<Task, GatherAlong>) {
      task.template moveLine<T>(i, first, last);
    } else if constexpr (std::is_same_v<Task, FillMasked>) {
      // With no branch, which a random mask would mispredict.
      const T value = *reinterpret_cast<const T*>(task.row);
      T unused;
      T* const targets[] = {&unused, reinterpret_cast<T*>(task.to)};
      for (int64_t j = first; j < last; ++j) {
        const int64_t isSet = task.mask[j] != 0 ? 1 : 0;
        targets[isSet][j & -isSet] = value;
      }
    } else if constexpr (requires { task.strides; }) {
      // Vector gathers are slower than scalar loads on most processors.
      for (int64_t j = first; j < last; ++j) task.template at<T>(i, j, 0);
    } else {
      TND_INDEPENDENT
      for (int64_t j = first; j < last; ++j) task.template at<T>(i, j, 0);
    }
  });
}

template <class Task>
void runTask(const void* erased, TaskGrid grid, int64_t begin, int64_t end) {
  const Task& task = *static_cast<const Task*>(erased);
  detail::selectType(typename Task::Types(), task.type,
                     [&]<class T>(std::type_identity<T>) { runPoints<Task, T>(task, grid, begin, end); });
}

}  // namespace

void addTaskKernels(KernelTable& table) {
  [&]<class... Tasks>(math::Catalogue<Tasks...>) {
    ((table.tasks[AllTasks::indexOf<Tasks>()] = {runTask<Tasks>, Tasks::kCost}), ...);
  }(AllTasks());
}

}  // namespace tandem::internal::TND_TARGET

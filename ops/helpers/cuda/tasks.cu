#include "array/cuda/runtime.h"
#include "ops/helpers/cuda/CudaHelpers.h"
#include "ops/helpers/cuda/Indexer.cuh"
#include "ops/helpers/cuda/indexing.h"
#include "ops/helpers/tasks/pivots.h"
#include "ops/helpers/tasks/random.h"
#include "ops/helpers/tasks/series.h"

namespace tandem::internal::cuda {
namespace {

template <class Task, class T>
__global__ void __launch_bounds__(kBlockThreads)
    taskKernel(const __grid_constant__ Task task, Divider<uint64_t> js, Divider<uint64_t> ks, int64_t length) {
  for (int64_t point = firstOfThread(); point < length; point += threadsInGrid()) {
    const auto row = static_cast<int64_t>(ks.divide(point));
    const auto i = static_cast<int64_t>(js.divide(row));
    task.template at<T>(i, row - i * static_cast<int64_t>(js.divisor()),
                        point - row * static_cast<int64_t>(ks.divisor()));
  }
}

template <class Task>
void launchTask(const LaunchContext& context, const void* erased, TaskGrid grid) {
  const Task& task = *static_cast<const Task*>(erased);
  if constexpr (requires { launchIndexing(context, task, grid); }) {
    launchIndexing(context, task, grid);
  } else {
    detail::selectType(typename Task::Types(), task.type, [&]<class T>(std::type_identity<T>) {
      launchOver(context, taskKernel<Task, T>, grid.length(), task, Divider<uint64_t>(grid.j),
                 Divider<uint64_t>(grid.k), grid.length());
    });
  }
}

template <class... Tasks>
auto launcherOf(int task, math::Catalogue<Tasks...> /*tasks*/) {
  constexpr void (*kLaunchers[])(const LaunchContext&, const void*, TaskGrid) = {launchTask<Tasks>...};
  return kLaunchers[task];
}

}  // namespace

void CudaHelpers::run(const LaunchContext& context, int task, const void* arguments, TaskGrid grid) const {
  launcherOf(task, AllTasks())(context, arguments, grid);
}

}  // namespace tandem::internal::cuda

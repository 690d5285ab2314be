#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "array/RecentlyUsed.h"
#include "array/fail.h"
#include "blas/cuda/cudnn.h"
#include "blas/cuda/libraries.h"

namespace tandem::internal::cudnn {
namespace {

struct Functions {
  Create* create;
  SetStream* setStream;
  BackendCreateDescriptor* createDescriptor;
  BackendDestroyDescriptor* destroyDescriptor;
  BackendFinalize* finalize;
  BackendSetAttribute* setAttribute;
  BackendGetAttribute* getAttribute;
  BackendExecute* execute;
};

// They are null if cuDNN is absent, or is not wanted.
const Functions& functions() {
  static const Functions kFunctions = [] {
    const char* variable = std::getenv("TANDEM_CUDNN");
    const std::string_view setting = variable != nullptr ? variable : "";
    if (!setting.empty() && setting != "on" && setting != "off")
      fail(Status::BAD_PARAMS, "TANDEM_CUDNN must be on or off, not '", setting, "'");
    Functions all{};
    void* library = setting == "off" ? nullptr : cuda::loadCudnn();
    const auto find = [&]<class Function>(Function*& function, const char* name) {
      function = library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
      return function != nullptr;
    };
    const bool isWhole = find(all.create, "cudnnCreate") && find(all.setStream, "cudnnSetStream") &&
                         find(all.createDescriptor, "cudnnBackendCreateDescriptor") &&
                         find(all.destroyDescriptor, "cudnnBackendDestroyDescriptor") &&
                         find(all.finalize, "cudnnBackendFinalize") &&
                         find(all.setAttribute, "cudnnBackendSetAttribute") &&
                         find(all.getAttribute, "cudnnBackendGetAttribute") && find(all.execute, "cudnnBackendExecute");
    if (!isWhole && setting == "on") fail(Status::DEVICE_ERROR, "TANDEM_CUDNN is on, but cuDNN 9 cannot be loaded");
    return isWhole ? all : Functions{};
  }();
  return kFunctions;
}

int64_t alignmentOf(const Tensor& tensor) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(tensor.data) | 16U;
  return tensor.isByValue ? sizeOf(tensor.type) : static_cast<int64_t>(address & (0 - address));
}

// A tensor's id is its place in the operation's list, from 1.
Descriptor descriptorOf(const Tensor& tensor, int64_t id) {
  using enum DataType;
  const DataType type = tensor.type;
  const Constant code = type == FLOAT16    ? DATA_HALF
                        : type == BFLOAT16 ? DATA_BFLOAT16
                        : type == FLOAT32  ? DATA_FLOAT
                                           : DATA_DOUBLE;
  return Descriptor(BACKEND_TENSOR_DESCRIPTOR)
      .set(ATTR_TENSOR_DATA_TYPE, TYPE_DATA_TYPE, code)
      .set(ATTR_TENSOR_DIMENSIONS, TYPE_INT64, tensor.extents)
      .set(ATTR_TENSOR_STRIDES, TYPE_INT64, tensor.strides)
      .set(ATTR_TENSOR_UNIQUE_ID, TYPE_INT64, id)
      .set(ATTR_TENSOR_BYTE_ALIGNMENT, TYPE_INT64, alignmentOf(tensor))
      .set(ATTR_TENSOR_IS_BY_VALUE, TYPE_BOOLEAN, tensor.isByValue)
      .finalize();
}

// On float32, tensor cores round the operands to 10 bits.
bool isAccurate(const Descriptor& config, DataType type) {
  const std::vector<Descriptor> engines = config.descriptorsAt(ATTR_ENGINECFG_ENGINE, BACKEND_ENGINE_DESCRIPTOR, 1);
  int notes[NUMERICAL_NOTE_TYPE_COUNT];
  const int64_t count =
      engines.empty() ? -1 : engines[0].get(ATTR_ENGINE_NUMERICAL_NOTE, TYPE_NUMERICAL_NOTE, std::ssize(notes), notes);
  return count >= 0 && std::none_of(notes, notes + count, [&](int note) {
           return note == NUMERICAL_NOTE_TENSOR_CORE ? type == DataType::FLOAT32
                                                     : note <= NUMERICAL_NOTE_WINOGRAD_TILE_13x13;
         });
}

struct Plan {
  Descriptor descriptor;
  int64_t workspaceBytes;
};

// It takes the first that cuDNN's heuristics offer, and times none, so the choice is the same in every run.
std::optional<Plan> planFor(void* handle, const Operation& operation) {
  constexpr int64_t kMaxEngines = 32;
  constexpr int64_t kMaxWorkspaceBytes = int64_t{1} << 30;
  std::vector<Descriptor> tensors;
  tensors.reserve(operation.tensors.size());
  for (const Tensor& tensor : operation.tensors) tensors.push_back(descriptorOf(tensor, std::ssize(tensors) + 1));
  const Descriptor graph = Descriptor(BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                               .set(ATTR_OPERATIONGRAPH_OPS, operation.describe(tensors))
                               .set(ATTR_OPERATIONGRAPH_HANDLE, TYPE_HANDLE, handle)
                               .finalize();
  for (const Constant mode : {HEUR_MODE_A, HEUR_MODE_FALLBACK}) {
    const Descriptor heuristics = Descriptor(BACKEND_ENGINEHEUR_DESCRIPTOR)
                                      .set(ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
                                      .set(ATTR_ENGINEHEUR_MODE, TYPE_HEUR_MODE, mode)
                                      .finalize();
    for (const Descriptor& config :
         heuristics.descriptorsAt(ATTR_ENGINEHEUR_RESULTS, BACKEND_ENGINECFG_DESCRIPTOR, kMaxEngines)) {
      if (!isAccurate(config, operation.tensors[0].type)) continue;
      Plan plan{Descriptor(BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                    .set(ATTR_EXECUTION_PLAN_HANDLE, TYPE_HANDLE, handle)
                    .set(ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config)
                    .finalize(),
                0};
      if (plan.descriptor.get(ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, TYPE_INT64, 1, &plan.workspaceBytes) == 1 &&
          plan.workspaceBytes <= kMaxWorkspaceBytes)
        return plan;
    }
  }
  return {};
}

// A device's handle and its plans, which one thread uses at a time. It lives as long as the process.
class Planner {
 public:
  static Planner& of(int device) {
    static std::mutex mutex;
    static auto* const all = new std::map<int, Planner>;
    const std::scoped_lock lock(mutex);
    return (*all)[device];
  }

  bool run(const LaunchContext& context, const Operation& operation) {
    const std::scoped_lock lock(mutex_);
    if (handle_ == nullptr && !isUnusable_) isUnusable_ = functions().create(&handle_) != STATUS_SUCCESS;
    if (isUnusable_ || functions().setStream(handle_, cuda::streamOf(context)) != STATUS_SUCCESS) return false;
    const std::optional<Plan>& plan = find(operation);
    if (!plan) return false;
    const cuda::Scratch workspace(context, plan->workspaceBytes);
    std::vector<int64_t> ids;
    std::vector<const void*> addresses;
    for (const Tensor& tensor : operation.tensors) {
      addresses.push_back(tensor.data);
      ids.push_back(std::ssize(addresses));
    }
    const Descriptor arrays = Descriptor(BACKEND_VARIANT_PACK_DESCRIPTOR)
                                  .set(ATTR_VARIANT_PACK_UNIQUE_IDS, TYPE_INT64, ids)
                                  .set(ATTR_VARIANT_PACK_DATA_POINTERS, TYPE_VOID_PTR, addresses)
                                  .set(ATTR_VARIANT_PACK_WORKSPACE, TYPE_VOID_PTR, workspace.as<void>())
                                  .finalize();
    if (!arrays) return false;
    if (operation.prepare) operation.prepare();
    const int status = functions().execute(handle_, plan->descriptor.raw(), arrays.raw());
    if (status >= STATUS_INTERNAL_ERROR)
      fail(Status::KERNEL_FAILURE, "cuDNN failed with status ", status, ". TANDEM_CUDNN=off avoids it");
    if (status == STATUS_SUCCESS) detail::countLaunch();
    return status == STATUS_SUCCESS;
  }

 private:
  const std::optional<Plan>& find(const Operation& operation) {
    std::vector<int64_t> key = operation.settings;
    for (const Tensor& tensor : operation.tensors) {
      key.insert(key.end(), {static_cast<int64_t>(tensor.type), alignmentOf(tensor), std::ssize(tensor.extents)});
      key.insert(key.end(), tensor.extents.begin(), tensor.extents.end());
      key.insert(key.end(), tensor.strides.begin(), tensor.strides.end());
    }
    const std::optional<Plan>* found = plans_.find(key);
    return found != nullptr ? *found : plans_.add(key, planFor(handle_, operation));
  }

  std::mutex mutex_;
  void* handle_ = nullptr;
  bool isUnusable_ = false;
  RecentlyUsed<std::vector<int64_t>, std::optional<Plan>> plans_{1024};
};

}  // namespace

Descriptor::Descriptor(Constant kind) {
  void* made = nullptr;
  isValid_ = functions().createDescriptor(kind, &made) == STATUS_SUCCESS;
  if (isValid_) raw_.reset(made, functions().destroyDescriptor);
}

Descriptor& Descriptor::setValues(Constant name, Constant type, int64_t count, const void* values) {
  isValid_ = isValid_ && functions().setAttribute(raw(), name, type, count, values) == STATUS_SUCCESS;
  return *this;
}

Descriptor& Descriptor::set(Constant name, const Descriptor& other) {
  isValid_ = isValid_ && other;
  parts_.push_back(other);
  return set(name, TYPE_BACKEND_DESCRIPTOR, other.raw());
}

Descriptor& Descriptor::finalize() {
  isValid_ = isValid_ && functions().finalize(raw()) == STATUS_SUCCESS;
  return *this;
}

int64_t Descriptor::get(Constant name, Constant type, int64_t room, void* values) const {
  int64_t count = 0;
  const bool isRead = isValid_ && functions().getAttribute(raw(), name, type, room, &count, values) == STATUS_SUCCESS;
  return isRead ? std::min(count, room) : -1;
}

// cuDNN fills descriptors that the caller has made.
std::vector<Descriptor> Descriptor::descriptorsAt(Constant name, Constant kind, int64_t room) const {
  std::vector<Descriptor> all;
  std::vector<void*> raws;
  while (isValid_ && std::ssize(all) < room) {
    if (!all.emplace_back(kind)) return {};
    raws.push_back(all.back().raw());
  }
  const int64_t count = get(name, TYPE_BACKEND_DESCRIPTOR, room, static_cast<void*>(raws.data()));
  all.erase(all.begin() + std::max<int64_t>(count, 0), all.end());
  for (Descriptor& one : all) one.parts_.push_back(*this);
  return all;
}

bool run(const LaunchContext& context, const Operation& operation) {
  return functions().create != nullptr && Planner::of(context.device()).run(context, operation);
}

}  // namespace tandem::internal::cudnn

// The stand-in for cuDNN. It computes nothing: it checks each call against the rules of cuDNN's backend interface,
// offers some engines, and declines to run the plan, so that the back end goes on to its plain kernel. The back end
// would hide a refusal in the same way, so a broken rule ends the process.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "blas/cuda/cudnnApi.h"
#include "tests_cuda/emulator/controls.h"
#include "tests_cuda/emulator/standIns.h"

using namespace tandem::internal::cudnn;

namespace {

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "The emulator's cuDNN: %s\n", rule);
  std::abort();
}

using Numbers = std::vector<int64_t>;

struct Descriptor {
  int kind;
  bool isFinal = false;
  // Values of every type but descriptors, each in the low bytes of a number.
  std::map<int, Numbers> values{};
  std::map<int, std::shared_ptr<const Descriptor>> parts{};

  const Numbers& at(int name) const {
    require(values.contains(name), "a required attribute is not set");
    return values.at(name);
  }
  const Descriptor& part(int name, int wantedKind) const {
    require(parts.contains(name), "a required descriptor is not set");
    require(wantedKind < 0 || parts.at(name)->kind == wantedKind, "an attribute holds another kind of descriptor");
    return *parts.at(name);
  }
  const Descriptor& tensor(int name) const { return part(name, BACKEND_TENSOR_DESCRIPTOR); }
};

// The attributes that each kind of descriptor has, and the type of each that is not a descriptor.
struct Range {
  int first, last;
};
const std::map<int, Range> kAttributes{
    {BACKEND_CONVOLUTION_DESCRIPTOR, {100, 106}},
    {BACKEND_ENGINEHEUR_DESCRIPTOR, {200, 201}},
    {BACKEND_EXECUTION_PLAN_DESCRIPTOR, {400, 401}},
    {BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, {700, 705}},
    {BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, {706, 711}},
    {BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, {712, 717}},
    {BACKEND_OPERATIONGRAPH_DESCRIPTOR, {800, 801}},
    {BACKEND_TENSOR_DESCRIPTOR, {900, 908}},
    {BACKEND_VARIANT_PACK_DESCRIPTOR, {1000, 1003}},
    {BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR, {2800, 2805}},
};

bool hasType(int name, int type) {
  static const std::map<int, std::set<int>> kNames{
      {TYPE_HANDLE, {400, 800}},
      {TYPE_DATA_TYPE, {100, 901}},
      {TYPE_BOOLEAN, {908}},
      {TYPE_INT64, {102, 103, 104, 105, 106, 900, 902, 903, 906, 1000}},
      {TYPE_FLOAT, {700, 701, 706, 707, 712, 713}},
      {TYPE_DOUBLE, {700, 701, 706, 707, 712, 713}},
      {TYPE_VOID_PTR, {1001, 1003}},
      {TYPE_CONVOLUTION_MODE, {101}},
      {TYPE_HEUR_MODE, {200}},
  };
  if (type != TYPE_BACKEND_DESCRIPTOR) return kNames.contains(type) && kNames.at(type).contains(name);
  return std::ranges::none_of(kNames, [&](const auto& names) { return names.second.contains(name); });
}

size_t bytesOfValue(int type) {
  if (type == TYPE_BOOLEAN) return 1;
  return type == TYPE_HANDLE || type == TYPE_INT64 || type == TYPE_DOUBLE || type == TYPE_VOID_PTR ? 8 : 4;
}

bool allAtLeast(const Numbers& values, int64_t least) { return std::ranges::min(values) >= least; }
const Numbers& extentsOf(const Descriptor& tensor) { return tensor.at(ATTR_TENSOR_DIMENSIONS); }
int64_t typeOf(const Descriptor& tensor) { return tensor.at(ATTR_TENSOR_DATA_TYPE)[0]; }

void checkTensor(const Descriptor& tensor) {
  const Numbers& strides = tensor.at(ATTR_TENSOR_STRIDES);
  require(extentsOf(tensor).size() == strides.size(), "a tensor needs a stride for each dimension");
  require(allAtLeast(extentsOf(tensor), 1) && allAtLeast(strides, 1),
          "a tensor's dimensions and strides must be positive");
  require(tensor.at(ATTR_TENSOR_BYTE_ALIGNMENT)[0] % (typeOf(tensor) == DATA_DOUBLE  ? 8
                                                      : typeOf(tensor) == DATA_FLOAT ? 4
                                                                                     : 2) ==
              0,
          "a tensor's alignment must be a multiple of the size of its elements");
}

// The attributes of each kind are alpha, beta, the convolution, and then three tensors.
void checkConvolution(const Descriptor& operation) {
  const int first = kAttributes.at(operation.kind).first;
  const Descriptor& how = operation.part(first + 2, BACKEND_CONVOLUTION_DESCRIPTOR);
  const Numbers& w = extentsOf(operation.tensor(first + 3));
  const Numbers& x = extentsOf(operation.tensor(first + 4));
  const Numbers& y = extentsOf(operation.tensor(first + 5));
  const auto axes = static_cast<size_t>(how.at(ATTR_CONVOLUTION_SPATIAL_DIMS)[0]);
  const bool isWide = typeOf(operation.tensor(first + 4)) == DATA_DOUBLE;
  require(how.at(ATTR_CONVOLUTION_COMP_TYPE)[0] == (isWide ? DATA_DOUBLE : DATA_FLOAT),
          "the compute type does not suit the data");
  require(operation.at(first)[0] == (isWide ? 0x3ff0000000000000 : 0x3f800000) && !operation.at(first + 1).empty(),
          "alpha and beta must have the compute type");
  require((axes == 2 || axes == 3) && x.size() == axes + 2 && w.size() == axes + 2 && y.size() == axes + 2,
          "a convolution's tensors need 2 or 3 spatial dimensions");
  require(x[0] == y[0] && y[1] == w[0] && x[1] % w[1] == 0 && w[0] % (x[1] / w[1]) == 0,
          "the batches or the channels do not match");
  const Numbers& before = how.at(ATTR_CONVOLUTION_PRE_PADDINGS);
  const Numbers& after = how.at(ATTR_CONVOLUTION_POST_PADDINGS);
  const Numbers& strides = how.at(ATTR_CONVOLUTION_FILTER_STRIDES);
  const Numbers& dilations = how.at(ATTR_CONVOLUTION_DILATIONS);
  require(allAtLeast(before, 0) && allAtLeast(after, 0) && allAtLeast(strides, 1) && allAtLeast(dilations, 1),
          "a padding is negative, or a stride or a dilation is not positive");
  for (size_t axis = 0; axis < axes; ++axis) {
    const int64_t room = x[axis + 2] + before.at(axis) + after.at(axis) - (w[axis + 2] - 1) * dilations.at(axis) - 1;
    require(room >= 0 && y[axis + 2] == room / strides.at(axis) + 1,
            "y does not have the dimensions of the convolution");
  }
}

void checkAttention(const Descriptor& operation) {
  const Numbers& q = extentsOf(operation.tensor(ATTR_OPERATION_SDPA_FWD_QDESC));
  const Numbers& k = extentsOf(operation.tensor(ATTR_OPERATION_SDPA_FWD_KDESC));
  const Numbers& v = extentsOf(operation.tensor(ATTR_OPERATION_SDPA_FWD_VDESC));
  for (int name = ATTR_OPERATION_SDPA_FWD_QDESC; name <= ATTR_OPERATION_SDPA_FWD_ODESC; ++name) {
    const Descriptor& tensor = operation.tensor(name);
    require(typeOf(tensor) == DATA_HALF || typeOf(tensor) == DATA_BFLOAT16, "attention takes 16-bit floats");
    require(extentsOf(tensor).size() == 4 && extentsOf(tensor)[3] % 8 == 0 && tensor.at(ATTR_TENSOR_STRIDES)[3] == 1,
            "attention takes 4 dimensions, of which the last is contiguous and a multiple of 8");
  }
  require(q[0] == k[0] && q[0] == v[0] && q[1] % k[1] == 0 && q[1] % v[1] == 0 && k[2] == v[2] && q[3] == k[3] &&
              extentsOf(operation.tensor(ATTR_OPERATION_SDPA_FWD_ODESC)) == Numbers{q[0], q[1], q[2], v[3]},
          "the dimensions of attention's tensors do not match");
  require(operation.tensor(ATTR_OPERATION_SDPA_FWD_SCALEDESC).at(ATTR_TENSOR_IS_BY_VALUE)[0] == 1,
          "the scale is by value");
}

void checkAddress(LibraryHandle* handle, const Descriptor& tensor, const Descriptor& arrays) {
  const Numbers& ids = arrays.at(ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto place = std::ranges::find(ids, tensor.at(ATTR_TENSOR_UNIQUE_ID)[0]);
  require(place != ids.end(), "the variant pack lacks a tensor");
  const int64_t address = arrays.at(ATTR_VARIANT_PACK_DATA_POINTERS).at(place - ids.begin());
  require(address % tensor.at(ATTR_TENSOR_BYTE_ALIGNMENT)[0] == 0, "a tensor is less aligned than was promised");
  int64_t last = 0;
  for (size_t axis = 0; axis < extentsOf(tensor).size(); ++axis)
    last += (extentsOf(tensor)[axis] - 1) * tensor.at(ATTR_TENSOR_STRIDES)[axis];
  const size_t bytes = (last + 1) * (typeOf(tensor) == DATA_DOUBLE ? 8 : typeOf(tensor) == DATA_FLOAT ? 4 : 2);
  require(tensor.at(ATTR_TENSOR_IS_BY_VALUE)[0] == 1 ||
              emulated::isDeviceMemory(handle->stream, std::bit_cast<const void*>(address), bytes),
          "a tensor is not inside an allocation of the device");
}

// The notes of the engines that the heuristics offer, in order. A plan may have the last, and for all but float32 the
// one before.
const std::vector<std::vector<int>> kEngines{{NUMERICAL_NOTE_NONDETERMINISTIC},
                                             {NUMERICAL_NOTE_TENSOR_CORE, NUMERICAL_NOTE_DOWN_CONVERT_INPUTS},
                                             {NUMERICAL_NOTE_WINOGRAD},
                                             {NUMERICAL_NOTE_TENSOR_CORE},
                                             {}};
constexpr int kEngineNumber = -1;
constexpr int64_t kWorkspaceBytes = 256;

const Descriptor& operationOf(const Descriptor& plan) {
  return plan.part(ATTR_EXECUTION_PLAN_ENGINE_CONFIG, BACKEND_ENGINECFG_DESCRIPTOR)
      .part(ATTR_ENGINEHEUR_OPERATION_GRAPH, -1)
      .part(ATTR_OPERATIONGRAPH_OPS, -1);
}

void checkPlan(const Descriptor& plan) {
  const bool isSingle = typeOf(*std::next(operationOf(plan).parts.begin())->second) == DATA_FLOAT;
  require(plan.part(ATTR_EXECUTION_PLAN_ENGINE_CONFIG, -1).at(kEngineNumber)[0] == (isSingle ? 4 : 3),
          "the plan does not have the first engine that is deterministic and accurate");
}

std::atomic<int64_t> plansMade, plansChecked;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
Create cudnnCreate;
SetStream cudnnSetStream;
BackendCreateDescriptor cudnnBackendCreateDescriptor;
BackendDestroyDescriptor cudnnBackendDestroyDescriptor;
BackendFinalize cudnnBackendFinalize;
BackendSetAttribute cudnnBackendSetAttribute;
BackendGetAttribute cudnnBackendGetAttribute;
BackendExecute cudnnBackendExecute;
}
#pragma GCC visibility pop

void emulator_cudnn_plans(int64_t* made, int64_t* checked) {
  *made = plansMade;
  *checked = plansChecked;
}

int cudnnCreate(void** handle) { return cublasCreate_v2(reinterpret_cast<LibraryHandle**>(handle)); }
int cudnnSetStream(void* handle, cudaStream_t stream) {
  return cublasSetStream_v2(static_cast<LibraryHandle*>(handle), stream);
}

int cudnnBackendCreateDescriptor(int kind, void** descriptor) {
  *descriptor = new Descriptor{kind};
  return STATUS_SUCCESS;
}

int cudnnBackendDestroyDescriptor(void* descriptor) {
  delete static_cast<Descriptor*>(descriptor);
  return STATUS_SUCCESS;
}

int cudnnBackendSetAttribute(void* descriptor, int name, int type, int64_t count, const void* values) {
  Descriptor& own = *static_cast<Descriptor*>(descriptor);
  const Range range = kAttributes.at(own.kind);
  require(!own.isFinal, "an attribute of a finalized descriptor is set");
  require(name >= range.first && name <= range.last && hasType(name, type) && count > 0,
          "the descriptor has no such attribute of that type");
  if (type == TYPE_BACKEND_DESCRIPTOR) {
    const Descriptor& part = **static_cast<const Descriptor* const*>(values);
    require(part.isFinal, "a descriptor is used before it is finalized");
    own.parts[name] = std::make_shared<Descriptor>(part);
    return STATUS_SUCCESS;
  }
  Numbers& numbers = own.values[name] = Numbers(count);
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(&numbers[i], static_cast<const char*>(values) + i * bytesOfValue(type), bytesOfValue(type));
  return STATUS_SUCCESS;
}

int cudnnBackendFinalize(void* descriptor) {
  Descriptor& own = *static_cast<Descriptor*>(descriptor);
  if (own.kind == BACKEND_TENSOR_DESCRIPTOR) checkTensor(own);
  if (own.kind >= BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR &&
      own.kind <= BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR)
    checkConvolution(own);
  if (own.kind == BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR) checkAttention(own);
  if (own.kind == BACKEND_EXECUTION_PLAN_DESCRIPTOR) checkPlan(own), ++plansMade;
  own.isFinal = true;
  return STATUS_SUCCESS;
}

int cudnnBackendGetAttribute(void* descriptor, int name, int type, int64_t room, int64_t* count, void* values) {
  const Descriptor& own = *static_cast<const Descriptor*>(descriptor);
  require(own.isFinal, "an attribute is read before its descriptor is finalized");
  const auto fill = [&](int64_t place, int kind, int64_t engine) {
    Descriptor& made = *static_cast<Descriptor**>(values)[place];
    require(type == TYPE_BACKEND_DESCRIPTOR && made.kind == kind,
            "the caller must make the descriptors that are filled");
    made = {kind, true, {{kEngineNumber, {engine}}}, own.parts};
  };
  *count = 1;
  if (name == ATTR_ENGINEHEUR_RESULTS) {
    for (*count = 0; *count < std::min(room, std::ssize(kEngines)); ++*count)
      fill(*count, BACKEND_ENGINECFG_DESCRIPTOR, *count);
  } else if (name == ATTR_ENGINECFG_ENGINE) {
    fill(0, BACKEND_ENGINE_DESCRIPTOR, own.at(kEngineNumber)[0]);
  } else if (name == ATTR_ENGINE_NUMERICAL_NOTE && type == TYPE_NUMERICAL_NOTE) {
    const std::vector<int>& notes = kEngines[own.at(kEngineNumber)[0]];
    *count = std::ranges::copy(notes, static_cast<int*>(values)).in - notes.begin();
  } else {
    require(name == ATTR_EXECUTION_PLAN_WORKSPACE_SIZE && type == TYPE_INT64,
            "the descriptor has no such attribute to read");
    *static_cast<int64_t*>(values) = kWorkspaceBytes;
  }
  return STATUS_SUCCESS;
}

int cudnnBackendExecute(void* handle, void* plan, void* variantPack) {
  auto* own = static_cast<LibraryHandle*>(handle);
  const Descriptor& arrays = *static_cast<const Descriptor*>(variantPack);
  require(arrays.isFinal && static_cast<const Descriptor*>(plan)->isFinal,
          "a descriptor is used before it is finalized");
  for (const auto& [name, part] : operationOf(*static_cast<const Descriptor*>(plan)).parts) {
    if (part->kind == BACKEND_TENSOR_DESCRIPTOR) checkAddress(own, *part, arrays);
  }
  require(emulated::isDeviceMemory(own->stream, std::bit_cast<const void*>(arrays.at(ATTR_VARIANT_PACK_WORKSPACE)[0]),
                                   kWorkspaceBytes),
          "the workspace is too small");
  ++plansChecked;
  return STATUS_NOT_SUPPORTED;
}
// NOLINTEND(readability-identifier-naming)

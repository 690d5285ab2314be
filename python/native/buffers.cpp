// The buffer protocol, in both directions.
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <memory>

#include "array/fail.h"
#include "array/typeTable.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

using internal::kTypeTable;

// The struct module's codes, in the order of kTypeTable.
constexpr const char* kFormats[] = {"?", "b", "h", "i", "l", "B", "H", "I", "L", "e", nullptr, "f", "d", "Zf", "Zd"};
static_assert(std::size(kFormats) == kTypeTable.size() && sizeof(long) == 8);

struct Layout {
  Shape extents;
  Shape byteStrides;
};

void describe(const NDArray& array, Py_buffer& view, int flags) {
  const auto wants = [&](int flag) { return (flags & flag) == flag; };
  const char* format =
      kFormats[std::ranges::find(kTypeTable, array.dataType(), &internal::TypeRow::type) - kTypeTable.begin()];
  if (format == nullptr) throw std::invalid_argument("buffers have no bfloat16: cast it to float32, or use DLPack");
  if (wants(PyBUF_WRITABLE) && array.isReadOnly()) throw std::invalid_argument("the array is read-only");
  if (((!wants(PyBUF_STRIDES) || wants(PyBUF_C_CONTIGUOUS)) && !array.isContiguous('c')) ||
      (wants(PyBUF_F_CONTIGUOUS) && !array.isContiguous('f')) ||
      (wants(PyBUF_ANY_CONTIGUOUS) && !array.isContiguous('c') && !array.isContiguous('f')))
    throw std::invalid_argument("the array is not contiguous in the order that is needed");
  Tape::requireUnfollowed(array, "export");
  const int size = sizeOf(array.dataType());
  auto layout = std::make_unique<Layout>(Layout{array.shape(), array.strides()});
  for (int64_t& stride : layout->byteStrides) stride *= size;
  view.buf = static_cast<std::byte*>(array.dataBuffer()->map(!array.isReadOnly())) + array.offset() * size;
  view.len = array.lengthOf() * size;
  view.itemsize = size;
  view.readonly = array.isReadOnly() ? 1 : 0;
  view.ndim = wants(PyBUF_ND) ? array.rankOf() : 1;
  view.format = wants(PyBUF_FORMAT) ? const_cast<char*>(format) : nullptr;
  view.shape = wants(PyBUF_ND) && view.ndim > 0 ? layout->extents.begin() : nullptr;
  view.strides = wants(PyBUF_STRIDES) && view.ndim > 0 ? layout->byteStrides.begin() : nullptr;
  view.suboffsets = nullptr;
  view.internal = layout.release();
}

int getBuffer(PyObject* self, Py_buffer* view, int flags) noexcept {
  view->obj = nullptr;
  try {
    const Array* array = arrayIn(self);
    if (array == nullptr) throw std::invalid_argument("the array is not initialised");
    describe(array->values, *view, flags);
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_BufferError, error.what());
    return -1;
  }
  view->obj = Py_NewRef(self);
  return 0;
}

void releaseBuffer(PyObject* self, Py_buffer* view) noexcept {
  delete static_cast<Layout*>(view->internal);
  try {
    arrayIn(self)->values.dataBuffer()->unmap();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a release cannot fail, and the next op will
  }
}

DataType typeOf(const Py_buffer& view) {
  std::string_view format = view.format;
  format.remove_prefix(format.find_first_of("@=<>!") == 0 ? 1 : 0);
  const bool hasParts = format.starts_with('Z');
  format.remove_prefix(hasParts ? 1 : 0);
  constexpr std::string_view kCodes[] = {"?", "BHILQN", "bhilqn", "efd", "fd"};
  const auto* row = std::ranges::find_if(kTypeTable, [&](const internal::TypeRow& one) {
    return format.size() == 1 && one.size == view.itemsize && hasParts == isComplex(one.type) &&
           kCodes[static_cast<int>(one.kind)].find(format) != std::string_view::npos;
  });
  if (row == kTypeTable.end())
    internal::fail(Status::BAD_DATA_TYPE, "asarray: elements of format '", view.format, "' are not supported");
  return row->type;
}

// The array is exposed, unless the bytes had to be aligned or swapped.
Array fromBuffer(nb::handle object, bool mayCopy) {
  auto fresh = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(object.ptr(), fresh.get(), PyBUF_RECORDS_RO) != 0) nb::raise_python_error();
  const std::shared_ptr<Py_buffer> view(fresh.release(), [](Py_buffer* held) {
    if (nb::is_alive()) {
      const nb::gil_scoped_acquire acquired;
      PyBuffer_Release(held);
    }
    delete held;
  });
  const DataType type = typeOf(*view);
  const int64_t size = view->itemsize;
  const Shape extents(List<int64_t>(std::span(view->shape, view->ndim)));
  const bool isSwapped = size > 1 && (view->format[0] == '>' || view->format[0] == '!');
  bool isAligned = reinterpret_cast<uintptr_t>(view->buf) % size == 0;
  Shape strides = ShapeInfo(type, extents).strides();
  int64_t lowest = 0;
  int64_t highest = 0;
  for (int axis = 0; axis < view->ndim; ++axis) {
    if (view->strides != nullptr && extents[axis] > 1) {
      isAligned &= view->strides[axis] % size == 0;
      strides[axis] = view->strides[axis] / size;
    }
    (strides[axis] < 0 ? lowest : highest) += strides[axis] * (extents[axis] - 1);
  }
  if (view->len == 0) return {NDArrayFactory::empty(extents, type)};
  if (isAligned && !isSwapped) {
    return {{DataBuffer::wrap(static_cast<std::byte*>(view->buf) + lowest * size, (highest - lowest + 1) * size,
                              view->readonly != 0, [view] {}),
             ShapeInfo::strided(type, extents, strides), -lowest}};
  }
  if (!mayCopy) throw nb::value_error("asarray: elements that are big-endian or not aligned need a copy");
  const NDArray copy = NDArrayFactory::empty(extents, type);
  auto* bytes = static_cast<std::byte*>(copy.dataBuffer()->map(true));
  if (PyBuffer_ToContiguous(bytes, view.get(), view->len, 'C') != 0) nb::raise_python_error();
  const int64_t part = sizeOf(internal::partTypeOf(type));
  for (int64_t at = 0; isSwapped && at < view->len; at += part) std::reverse(bytes + at, bytes + at + part);
  copy.dataBuffer()->unmap();
  return {copy};
}

// Returns a list's items as one array, if they are of one type and have dense buffers like `first`'s, which is the
// first of them as an array.
std::optional<Array> stackBuffers(const nb::list& items, const Array& first) {
  const NDArray& model = first.values;
  Shape extents{static_cast<int64_t>(items.size())};
  for (const int64_t extent : model.info().extents()) extents.push_back(extent);
  const NDArray all = NDArrayFactory::empty(extents, model.dataType());
  auto* to = static_cast<std::byte*>(all.dataBuffer()->map(true));
  const nb::object type = nb::borrow(nb::handle(items[0]).type());
  std::string format;
  bool isAlike = true;
  for (int64_t at = 0; isAlike && at < extents[0]; ++at) {
    const nb::object item = items[at];
    Py_buffer view;
    if (!item.type().is(type) || PyObject_GetBuffer(item.ptr(), &view, PyBUF_ND | PyBUF_FORMAT) != 0) {
      PyErr_Clear();
      return {};
    }
    if (at == 0) format = view.format;
    isAlike = format == view.format && format.size() == (format.starts_with('Z') ? 2 : 1) &&
              view.itemsize == sizeOf(model.dataType()) &&
              std::ranges::equal(std::span(view.shape, view.ndim), model.info().extents());
    if (isAlike) to = std::copy_n(static_cast<const std::byte*>(view.buf), view.len, to);
    PyBuffer_Release(&view);
  }
  all.dataBuffer()->unmap();
  return isAlike ? std::optional(Array{all}) : std::nullopt;
}

}  // namespace

std::vector<PyType_Slot> bufferSlots() {
  return {{Py_bf_getbuffer, reinterpret_cast<void*>(getBuffer)},
          {Py_bf_releasebuffer, reinterpret_cast<void*>(releaseBuffer)}};
}

void bindBuffers(nb::module_& module) {
  module.def("has_buffer", [](nb::handle object) { return PyObject_CheckBuffer(object.ptr()) != 0; }, nb::arg().none());
  module.def("from_buffer", fromBuffer);
  module.def("stack_buffers", stackBuffers);
}

}  // namespace tandem::python

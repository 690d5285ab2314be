// The C interface to arrays.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/array/selectors.h>
#include <tandem/ops/Tape.h>

#include <complex>
#include <cstring>

#include "array/Coherence.h"
#include "array/PerThread.h"
#include "array/typeTable.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

template <class T>
void getElement(const NDArray& array, List<int64_t> indices, void* value) {
  const T element = array.e<T>(indices);
  std::memcpy(value, &element, sizeof element);
}

template <class T>
void setElement(const NDArray& array, List<int64_t> indices, const void* value) {
  // The caller's bool may hold any byte.
  std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> element;
  std::memcpy(&element, value, sizeof element);
  array.p(indices, convert<T>(element));
}

DataType typeOf(int32_t code) { return rowOf(static_cast<DataType>(code)).type; }

}  // namespace

int32_t tnd_array_create(const int64_t* shape_info, int32_t words, tnd_array* out) {
  return giveArray(out, [&] {
    const ShapeInfo info = parsed(shape_info, words);
    return NDArrayFactory::zeros(info.extents(), info.dataType(), static_cast<char>(shape_info[words - 1]));
  });
}

int32_t tnd_array_view(tnd_array base, const int64_t* shape_info, int32_t words, int64_t offset, tnd_array* out) {
  return giveArray(out, [&] { return Pin(base)->view(parsed(shape_info, words), offset); });
}

int32_t tnd_array_retain(tnd_array a, tnd_array* out) {
  return giveArray(out, [&] { return *Pin(a); });
}

int32_t tnd_array_shape_info(tnd_array a, const int64_t** shape_info, int32_t* words) {
  return guarded([&] {
    const Pin array(a);
    required(shape_info, "shape_info");
    *required(words, "words") = shape::shapeInfoLength(array->rankOf());
    *shape_info = array->shapeInfo();
  });
}

int32_t tnd_array_storage(tnd_array a, int64_t* offset, int64_t* buffer_bytes, uint32_t* flags) {
  return guarded([&] {
    const Pin array(a);
    setIfWanted(offset, array->offset());
    setIfWanted(buffer_bytes, array->dataBuffer()->bytes());
    setIfWanted(flags, array->isReadOnly() ? TND_READ_ONLY : 0);
  });
}

int32_t tnd_array_map(tnd_array a, int32_t will_write, void** data) {
  return guarded([&] {
    const Pin array(a);
    required(data, "data");
    Tape::requireUnfollowed(*array, "map");
    if (will_write != 0 && array->isReadOnly()) fail(Status::BAD_OUTPUT, "cannot map a read-only array for writing");
    *data = static_cast<std::byte*>(array->dataBuffer()->map(will_write != 0)) +
            array->offset() * sizeOf(array->dataType());
    ++array.maps();
  });
}

int32_t tnd_array_unmap(tnd_array a) {
  return guarded([&] {
    const Pin array(a);
    for (int64_t maps = array.maps(); maps > 0;) {
      if (array.maps().compare_exchange_weak(maps, maps - 1)) return array->dataBuffer()->unmap();
    }
    fail(Status::BAD_INPUT, "cannot unmap an array that is not mapped");
  });
}

int32_t tnd_array_get(tnd_array a, const int64_t* indices, int32_t count, int32_t dtype, void* value) {
  return guarded([&] {
    TND_BUILD_SINGLE_SELECTOR(typeOf(dtype), getElement,
                              (*Pin(a), listAt(indices, count, "indices"), required(value, "value")),
                              TND_ALL_AND_COMPLEX_TYPES);
  });
}

int32_t tnd_array_set(tnd_array a, const int64_t* indices, int32_t count, int32_t dtype, const void* value) {
  return guarded([&] {
    TND_BUILD_SINGLE_SELECTOR(typeOf(dtype), setElement,
                              (*Pin(a), listAt(indices, count, "indices"), required(value, "value")),
                              TND_ALL_AND_COMPLEX_TYPES);
  });
}

int32_t tnd_array_read(tnd_array a, int32_t dtype, void* data, int64_t bytes) {
  return guarded([&] {
    const Pin array(a);
    const ShapeInfo info(typeOf(dtype), array->shape());
    if (bytes != info.length() * sizeOf(info.dataType())) {
      fail(Status::BAD_SHAPE, info.dataType(), " ", array->shape(), " does not take ", bytes, " bytes");
    }
    const LaunchContext::Scope onHost(LaunchContext::cpu());
    NDArray(DataBuffer::wrap(data, bytes), info).assign(*array);
  });
}

int32_t tnd_array_index(tnd_array a, const char* key, const tnd_array* arrays, int32_t count, tnd_context context,
                        tnd_array* out) {
  return giveArray(out, [&] {
    const LaunchContext::Scope scope(contextOf(context));
    return Pin(a)->get(Index::parse(required(key, "key"), arraysOf(arrays, count, "index")));
  });
}

int32_t tnd_array_index_put(tnd_array a, const char* key, const tnd_array* arrays, int32_t count, tnd_array values,
                            int32_t accumulate, tnd_context context) {
  return guarded([&] {
    const LaunchContext::Scope scope(contextOf(context));
    const std::vector<Index> indices = Index::parse(required(key, "key"), arraysOf(arrays, count, "index"));
    const Pin given(values, "the array of values");
    accumulate != 0 ? Pin(a)->addAt(indices, *given) : Pin(a)->put(indices, *given);
  });
}

int32_t tnd_set_print_options(int64_t precision, int64_t threshold, int64_t edge_items, int64_t line_width,
                              int32_t suppress) {
  return guarded([&] { setPrintOptions({precision, threshold, edge_items, line_width, suppress != 0}); });
}

int32_t tnd_array_to_string(tnd_array a, const char** text) {
  return guarded([&] {
    auto& latest = perThread<std::string>();
    required(text, "text");
    latest = Pin(a)->toString();
    *text = latest.c_str();
  });
}

int32_t tnd_array_sync(tnd_array a, tnd_context context) {
  return guarded([&] {
    const Pin array(a);
    const NDArray* const reads[] = {&*array};
    Coherence(contextOf(context), {}, reads).commit();
  });
}

int32_t tnd_array_release(tnd_array a) {
  return guarded([&] { releaseHandle(a); });
}

int32_t tnd_array_is_weak(tnd_array a, int32_t* is_weak) {
  return guarded([&] { *required(is_weak, "is_weak") = Pin(a)->isWeakScalar() ? 1 : 0; });
}

int32_t tnd_scalar_int(int64_t value, tnd_array* out) {
  return giveArray(out, [&] { return NDArray(value); });
}

int32_t tnd_scalar_float(double value, tnd_array* out) {
  return giveArray(out, [&] { return NDArray(value); });
}

int32_t tnd_scalar_complex(double real, double imag, tnd_array* out) {
  return giveArray(out, [&] { return NDArray(std::complex(real, imag)); });
}

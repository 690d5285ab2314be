// The native methods for arrays.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

// Runs a function of the C interface whose last parameter takes a new handle.
template <class Function, class... Arguments>
jlong newArray(Jni jni, Function function, Arguments... arguments) {
  tnd_array array = 0;
  jni.check(function(arguments..., &array));
  return static_cast<jlong>(array);
}

jlong create(Jni jni, jlongArray shapeInfo) {
  const auto words = jni.longs(shapeInfo);
  return newArray(jni, tnd_array_create, words.data(), countOf(words));
}

// The global reference keeps the ByteBuffer's memory until the last view of it is gone.
jlong wrap(Jni jni, jobject buffer, jlongArray shapeInfo, jint flags) {
  const auto words = jni.longs(shapeInfo);
  jobject reference = jni.made(jni->NewGlobalRef(buffer));
  tnd_array array = 0;
  const int32_t status = tnd_array_wrap(jni->GetDirectBufferAddress(buffer), jni->GetDirectBufferCapacity(buffer),
                                        words.data(), countOf(words), 0, flags, deleteReference, reference, &array);
  if (status != TND_OK) jni->DeleteGlobalRef(reference);
  jni.check(status);
  return static_cast<jlong>(array);
}

jlong view(Jni jni, jlong base, jlongArray shapeInfo) {
  const auto words = jni.longs(shapeInfo);
  int64_t offset = 0;
  jni.check(tnd_array_storage(base, &offset, nullptr, nullptr));
  return newArray(jni, tnd_array_view, base, words.data(), countOf(words), offset);
}

jlong integerScalar(Jni jni, jlong value) { return newArray(jni, tnd_scalar_int, value); }
jlong complexScalar(Jni jni, jdouble real, jdouble imag) { return newArray(jni, tnd_scalar_complex, real, imag); }
jlong floatScalar(Jni jni, jdouble value) { return newArray(jni, tnd_scalar_float, value); }
jlong retain(Jni jni, jlong array) { return newArray(jni, tnd_array_retain, array); }
void release(Jni jni, jlong array) { jni.check(tnd_array_release(array)); }

// The words are valid only until the handle is released, so the caller must keep other threads from doing that.
jlongArray shapeInfo(Jni jni, jlong array) {
  const int64_t* words = nullptr;
  int32_t count = 0;
  jni.check(tnd_array_shape_info(array, &words, &count));
  return jni.longArray({words, static_cast<size_t>(count)});
}

jlong bufferBytes(Jni jni, jlong array) {
  int64_t bytes = 0;
  jni.check(tnd_array_storage(array, nullptr, &bytes, nullptr));
  return bytes;
}

jboolean isReadOnly(Jni jni, jlong array) {
  uint32_t flags = 0;
  jni.check(tnd_array_storage(array, nullptr, nullptr, &flags));
  return (flags & TND_READ_ONLY) != 0;
}

jboolean isWeak(Jni jni, jlong array) {
  int32_t answer = 0;
  jni.check(tnd_array_is_weak(array, &answer));
  return answer != 0;
}

// The array is dense, and the caller alone has its handle.
void* mapped(Jni jni, jlong array, bool willWrite) {
  void* data = nullptr;
  jni.check(tnd_array_map(array, willWrite, &data));
  return data;
}

// The map ends when the handle is released.
jobject map(Jni jni, jlong array, jint bytes, jboolean willWrite) {
  return jni.made(jni->NewDirectByteBuffer(mapped(jni, array, willWrite), bytes));
}

void write(Jni jni, jlong array, jarray elements, jlong bytes) {
  void* data = mapped(jni, array, true);
  void* inJava = jni.made(jni->GetPrimitiveArrayCritical(elements, nullptr));
  std::memcpy(data, inJava, bytes);
  jni->ReleasePrimitiveArrayCritical(elements, inJava, JNI_ABORT);
  jni.check(tnd_array_unmap(array));
}

// The collector may be held up while the elements are pinned, so any wait for a device comes before that. The caller
// alone has the handle, so no release, and with it no call into the JVM, can happen meanwhile.
void read(Jni jni, jlong array, jint type, jarray elements, jlong bytes, jlong cpu) {
  jni.check(tnd_array_sync(array, cpu));
  // Nor may an allocator be called then.
  std::vector<std::byte> copy(hasJavaAllocator ? bytes : 0);
  if (!copy.empty()) jni.check(tnd_array_read(array, type, copy.data(), bytes));
  void* inJava = jni.made(jni->GetPrimitiveArrayCritical(elements, nullptr));
  const int32_t status = copy.empty() ? tnd_array_read(array, type, inJava, bytes) : TND_OK;
  std::ranges::copy(copy, static_cast<std::byte*>(inJava));
  jni->ReleasePrimitiveArrayCritical(elements, inJava, 0);
  jni.check(status);
}

template <class T, int32_t kType>
T get(Jni jni, jlong array, jlongArray indices) {
  const auto at = jni.longs(indices);
  T value{};
  jni.check(tnd_array_get(array, at.data(), countOf(at), kType, &value));
  return value;
}

template <class T, int32_t kType>
void set(Jni jni, jlong array, jlongArray indices, T value) {
  const auto at = jni.longs(indices);
  jni.check(tnd_array_set(array, at.data(), countOf(at), kType, &value));
}

jlong selected(Jni jni, jlong array, jbyteArray key, jlongArray arrays, jlong context) {
  const auto handles = jni.handles(arrays);
  return newArray(jni, tnd_array_index, array, jni.text(key).c_str(), handles.data(), countOf(handles), context);
}

void indexPut(Jni jni, jlong array, jbyteArray key, jlongArray arrays, jlong values, jboolean adds, jlong context) {
  const auto handles = jni.handles(arrays);
  jni.check(tnd_array_index_put(array, jni.text(key).c_str(), handles.data(), countOf(handles), values, adds, context));
}

void setPrintOptions(Jni jni, jlong precision, jlong threshold, jlong edgeItems, jlong lineWidth, jboolean suppress) {
  jni.check(tnd_set_print_options(precision, threshold, edgeItems, lineWidth, suppress));
}

jbyteArray toText(Jni jni, jlong array) {
  const char* text = nullptr;
  jni.check(tnd_array_to_string(array, &text));
  return jni.bytes(text);
}

void sync(Jni jni, jlong array, jlong context) { jni.check(tnd_array_sync(array, context)); }

}  // namespace

std::span<const JNINativeMethod> arrayMethods() {
  static const JNINativeMethod kMethods[] = {
      method<create>("create", "([J)J"),
      method<wrap>("wrap", "(Ljava/nio/ByteBuffer;[JI)J"),
      method<view>("view", "(J[J)J"),
      method<integerScalar>("scalar", "(J)J"),
      method<floatScalar>("scalar", "(D)J"),
      method<complexScalar>("scalar", "(DD)J"),
      method<retain>("retain", "(J)J"),
      method<release>("release", "(J)V"),
      method<shapeInfo>("shapeInfo", "(J)[J"),
      method<bufferBytes>("bufferBytes", "(J)J"),
      method<isReadOnly>("isReadOnly", "(J)Z"),
      method<isWeak>("isWeak", "(J)Z"),
      method<map>("map", "(JIZ)Ljava/nio/ByteBuffer;"),
      method<write>("write", "(JLjava/lang/Object;J)V"),
      method<read>("read", "(JILjava/lang/Object;JJ)V"),
      method<get<jdouble, TND_FLOAT64>>("getDouble", "(J[J)D"),
      method<get<jfloat, TND_FLOAT32>>("getFloat", "(J[J)F"),
      method<get<jlong, TND_INT64>>("getLong", "(J[J)J"),
      method<get<jint, TND_INT32>>("getInt", "(J[J)I"),
      method<set<jdouble, TND_FLOAT64>>("set", "(J[JD)V"),
      method<set<jlong, TND_INT64>>("set", "(J[JJ)V"),
      method<selected>("index", "(J[B[JJ)J"),
      method<indexPut>("indexPut", "(J[B[JJZJ)V"),
      method<setPrintOptions>("setPrintOptions", "(JJJJZ)V"),
      method<toText>("toText", "(J)[B"),
      method<sync>("sync", "(JJ)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

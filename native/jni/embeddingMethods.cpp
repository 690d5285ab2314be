// The native methods for a program's own memory.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

// Java has addresses as numbers.
void* pointerAt(jlong address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)
jlong addressOf(const void* pointer) { return reinterpret_cast<jlong>(pointer); }

void endLoan(void* loan) {
  const Upcall java;
  jmethodID run = java.method(static_cast<jobject>(loan), "run", "()V");
  if (run == nullptr) return;
  java.env()->CallVoidMethod(static_cast<jobject>(loan), run);
  java.env()->ExceptionClear();
  java.env()->DeleteGlobalRef(static_cast<jobject>(loan));
}

// `loan` is a Runnable that keeps the ByteBuffer.
jlong wrapPair(Jni jni, jobject host, jlong device, jlong bytes, jlong context, jlongArray shapeInfo, jint flags,
               jobject loan) {
  const auto words = jni.longs(shapeInfo);
  jobject reference = jni.made(jni->NewGlobalRef(loan));
  tnd_array array = 0;
  const int32_t status =
      tnd_array_wrap_pair(host != nullptr ? jni->GetDirectBufferAddress(host) : nullptr, pointerAt(device), bytes,
                          context, words.data(), countOf(words), 0, flags, endLoan, reference, &array);
  if (status != TND_OK) jni->DeleteGlobalRef(reference);
  jni.check(status);
  return static_cast<jlong>(array);
}

// A context of 0 stands for the host.
void prepareOrRegister(Jni jni, jboolean registers, jlongArray writes, jlongArray reads, jlong context) {
  const auto w = jni.handles(writes);
  const auto r = jni.handles(reads);
  jni.check(context == 0 ? (registers ? tnd_register_primary_use : tnd_prepare_primary_use)(w.data(), countOf(w),
                                                                                            r.data(), countOf(r))
                         : (registers ? tnd_register_special_use : tnd_prepare_special_use)(
                               w.data(), countOf(w), r.data(), countOf(r), context));
}

jlong address(Jni jni, jlong array, jlong context, jboolean ofShapeInfo) {
  void* data = nullptr;
  const int64_t* shapeInfo = nullptr;
  jni.check(context == 0 ? tnd_array_primary_buffer(array, &data)
                         : tnd_array_special_buffer(array, context, &data, ofShapeInfo ? &shapeInfo : nullptr));
  return ofShapeInfo ? addressOf(shapeInfo) : addressOf(data);
}

jlong stream(Jni jni, jlong context) {
  void* handle = nullptr;
  jni.check(tnd_context_info(context, nullptr, &handle));
  return addressOf(handle);
}

jlong toDlpack(Jni jni, jlong array, jlong consumer) {
  DLManagedTensorVersioned* tensor = nullptr;
  jni.check(tnd_to_dlpack(array, consumer, &tensor));
  return addressOf(tensor);
}

jlong fromDlpack(Jni jni, jlong tensor) {
  tnd_array array = 0;
  jni.check(tnd_from_dlpack(static_cast<DLManagedTensorVersioned*>(pointerAt(tensor)), &array));
  return static_cast<jlong>(array);
}

void* allocate(void* allocator, int64_t bytes, int32_t device, void* onStream) {
  const Upcall java;
  jmethodID method = java.method(static_cast<jobject>(allocator), "allocate", "(JIJ)J");
  if (method == nullptr) return nullptr;
  const jlong memory =
      java.env()->CallLongMethod(static_cast<jobject>(allocator), method, bytes, device, addressOf(onStream));
  return java.env()->ExceptionCheck() ? nullptr : pointerAt(memory);
}

void release(void* allocator, void* memory, int64_t bytes, int32_t device, void* onStream) {
  const Upcall java;
  if (jmethodID method = java.method(static_cast<jobject>(allocator), "release", "(JJIJ)V"))
    java.env()->CallVoidMethod(static_cast<jobject>(allocator), method, addressOf(memory), bytes, device,
                               addressOf(onStream));
}

// The reference is never deleted, as memory may come back to the allocator at any time.
void setAllocator(Jni jni, jboolean ofDevices, jobject allocator) {
  const auto set = ofDevices ? tnd_set_device_allocator : tnd_set_host_allocator;
  if (allocator == nullptr) return jni.check(set(nullptr));
  hasJavaAllocator = true;
  const tnd_allocator hooks{allocate, release, jni.made(jni->NewGlobalRef(allocator))};
  jni.check(set(&hooks));
}

}  // namespace

std::span<const JNINativeMethod> embeddingMethods() {
  static const JNINativeMethod kMethods[] = {
      method<wrapPair>("wrapPair", "(Ljava/nio/ByteBuffer;JJJ[JILjava/lang/Runnable;)J"),
      method<prepareOrRegister>("prepareOrRegister", "(Z[J[JJ)V"),
      method<address>("address", "(JJZ)J"),
      method<stream>("stream", "(J)J"),
      method<toDlpack>("toDlpack", "(JJ)J"),
      method<fromDlpack>("fromDlpack", "(J)J"),
      method<setAllocator>("setAllocator", "(ZLjava/lang/Object;)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

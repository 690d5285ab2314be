// The native methods for devices, their streams and their memory.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

jint deviceCount(Jni jni) {
  int32_t count = 0;
  jni.check(tnd_device_count(&count));
  return count;
}

jint defaultDevice(Jni jni) {
  int32_t device = 0;
  jni.check(tnd_context_info(0, &device, nullptr));
  return device;
}

jlong context(Jni jni, jint device) {
  tnd_context handle = 0;
  jni.check(tnd_context_get(device, nullptr, &handle));
  return static_cast<jlong>(handle);
}

jbyteArray deviceName(Jni jni, jint device) {
  const char* name = nullptr;
  jni.check(tnd_device_info(device, &name, nullptr, nullptr));
  return jni.bytes(name);
}

jlong deviceMemory(Jni jni, jint device, jboolean onlyFree) {
  int64_t bytes = 0;
  jni.check(tnd_device_info(device, nullptr, onlyFree ? &bytes : nullptr, onlyFree ? nullptr : &bytes));
  return bytes;
}

void synchronize(Jni jni, jlong context) { jni.check(tnd_context_synchronize(context)); }

jlong newStream(Jni jni, jint device) {
  tnd_context handle = 0;
  jni.check(tnd_context_new_stream(device, &handle));
  return static_cast<jlong>(handle);
}

jlongArray memoryStats(Jni jni, jint device) {
  std::vector<int64_t> stats(3);
  jni.check(tnd_device_memory(device, stats.data(), &stats[1], &stats[2]));
  return jni.longArray(stats);
}

template <int32_t (*kAction)(int32_t)>
void onDevice(Jni jni, jint device) {
  jni.check(kAction(device));
}

}  // namespace

std::span<const JNINativeMethod> deviceMethods() {
  static const JNINativeMethod kMethods[] = {
      method<deviceCount>("deviceCount", "()I"),
      method<defaultDevice>("defaultDevice", "()I"),
      method<context>("context", "(I)J"),
      method<deviceName>("deviceName", "(I)[B"),
      method<deviceMemory>("deviceMemory", "(IZ)J"),
      method<synchronize>("synchronize", "(J)V"),
      method<newStream>("newStream", "(I)J"),
      method<memoryStats>("memoryStats", "(I)[J"),
      method<onDevice<tnd_device_reset_peak>>("resetPeakMemory", "(I)V"),
      method<onDevice<tnd_device_release_cached>>("releaseCachedMemory", "(I)V"),
      method<onDevice<tnd_device_synchronize>>("synchronizeDevice", "(I)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

// The native methods for gradients.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

jlong openTape(Jni jni) {
  tnd_tape tape = 0;
  jni.check(tnd_tape_open(&tape));
  return static_cast<jlong>(tape);
}

// A failure here only leaves the memory as short as it was.
void collectGarbage(void* environment) {
  auto* env = static_cast<JNIEnv*>(environment);
  jclass garbage = env->FindClass("org/tandemnd/Garbage");
  jmethodID collect = garbage != nullptr ? env->GetStaticMethodID(garbage, "collect", "(Z)V") : nullptr;
  if (collect != nullptr) env->CallStaticVoidMethod(garbage, collect, JNI_TRUE);
  env->ExceptionClear();
  env->DeleteLocalRef(garbage);
}

// For a call that changes the tape, and so cannot be repeated after a collection.
template <class Call>
void collectingIfShort(Jni jni, const Call& call) {
  tnd_set_reclaimer(collectGarbage, jni.operator->());
  const int32_t status = call();
  tnd_set_reclaimer(nullptr, nullptr);
  jni.check(status);
}

void watch(Jni jni, jlong tape, jlong array) {
  collectingIfShort(jni, [&] { return tnd_tape_watch(tape, array); });
}

// The gradients take the sources' places.
void gradient(Jni jni, jlong tape, jlong target, jlong seed, jlongArray arrays, jlong context) {
  auto handles = jni.handles(arrays);
  collectingIfShort(jni, [&] {
    return tnd_tape_gradient(tape, target, seed, handles.data(), countOf(handles), context, handles.data());
  });
  jni->SetLongArrayRegion(arrays, 0, countOf(handles), reinterpret_cast<const jlong*>(handles.data()));
}

// It may have ended with its thread.
void closeTape(Jni /*jni*/, jlong tape) { tnd_tape_close(tape); }
void pauseTapes(Jni jni, jboolean pauses) { jni.check(pauses ? tnd_tape_pause() : tnd_tape_resume()); }

}  // namespace

std::span<const JNINativeMethod> tapeMethods() {
  static const JNINativeMethod kMethods[] = {
      method<openTape>("openTape", "()J"),       method<watch>("watch", "(JJ)V"),
      method<gradient>("gradient", "(JJJ[JJ)V"), method<closeTape>("closeTape", "(J)V"),
      method<pauseTapes>("pauseTapes", "(Z)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

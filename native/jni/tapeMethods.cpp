// The native methods for gradients.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

jlong openTape(Jni jni) {
  tnd_tape tape = 0;
  jni.check(tnd_tape_open(&tape));
  return static_cast<jlong>(tape);
}

void watch(Jni jni, jlong tape, jlong array) { jni.check(tnd_tape_watch(tape, array)); }

// The gradients take the sources' places.
void gradient(Jni jni, jlong tape, jlong target, jlong seed, jlongArray arrays, jlong context) {
  auto handles = jni.handles(arrays);
  jni.check(tnd_tape_gradient(tape, target, seed, handles.data(), countOf(handles), context, handles.data()));
  jni->SetLongArrayRegion(arrays, 0, countOf(handles), reinterpret_cast<const jlong*>(handles.data()));
}

void closeTape(Jni jni, jlong tape) { jni.check(tnd_tape_close(tape)); }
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

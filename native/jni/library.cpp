// The JNI library's start, and its calls back into the JVM.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

JavaVM* vm = nullptr;

}  // namespace

void raise(JNIEnv* env, int32_t status, const char* message) noexcept {
  const auto length = static_cast<jsize>(std::strlen(message));
  jbyteArray bytes = env->NewByteArray(length);
  if (bytes == nullptr) return;
  env->SetByteArrayRegion(bytes, 0, length, reinterpret_cast<const jbyte*>(message));
  jclass exceptions = env->FindClass("org/tandemnd/TandemException");
  if (exceptions == nullptr) return;
  jmethodID of = env->GetStaticMethodID(exceptions, "of", "(I[B)Lorg/tandemnd/TandemException;");
  if (of == nullptr) return;
  jobject exception = env->CallStaticObjectMethod(exceptions, of, status, bytes);
  if (!env->ExceptionCheck()) env->Throw(static_cast<jthrowable>(exception));
}

void deleteReference(void* reference) {
  void* env = nullptr;
  const bool wasAttached = vm->GetEnv(&env, JNI_VERSION_10) == JNI_OK;
  if (!wasAttached && vm->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) return;
  static_cast<JNIEnv*>(env)->DeleteGlobalRef(static_cast<jobject>(reference));
  if (!wasAttached) vm->DetachCurrentThread();
}

}  // namespace tandem::jni

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  using namespace tandem;
  jni::vm = vm;
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  jclass owner = env->FindClass("org/tandemnd/Native");
  if (owner == nullptr) return JNI_ERR;
  for (const auto methods : {jni::arrayMethods(), jni::callMethods(), jni::fileMethods(), jni::tapeMethods()}) {
    if (env->RegisterNatives(owner, methods.data(), jni::countOf(methods)) != JNI_OK) return JNI_ERR;
  }
  return JNI_VERSION_10;
}

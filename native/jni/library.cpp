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

Upcall::Upcall() {
  void* env = nullptr;
  isNewThread_ = vm->GetEnv(&env, JNI_VERSION_10) != JNI_OK;
  if (isNewThread_ && vm->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) return;
  env_ = static_cast<JNIEnv*>(env);
  pending_ = env_->ExceptionOccurred();
  env_->ExceptionClear();
  hasFrame_ = env_->PushLocalFrame(32) == JNI_OK;
}

Upcall::~Upcall() {
  if (env_ == nullptr) return;
  env_->ExceptionClear();
  if (hasFrame_) env_->PopLocalFrame(nullptr);
  if (pending_ != nullptr) {
    env_->Throw(pending_);
    env_->DeleteLocalRef(pending_);
  }
  if (isNewThread_) vm->DetachCurrentThread();
}

void deleteReference(void* reference) {
  const Upcall java;
  if (java.env() != nullptr) java.env()->DeleteGlobalRef(static_cast<jobject>(reference));
}

}  // namespace tandem::jni

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  using namespace tandem;
  jni::vm = vm;
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  jclass owner = env->FindClass("org/tandemnd/Native");
  if (owner == nullptr) return JNI_ERR;
  for (const auto methods :
       {jni::arrayMethods(), jni::callMethods(), jni::customOpMethods(), jni::deviceMethods(), jni::embeddingMethods(),
        jni::fileMethods(), jni::functionMethods(), jni::profileMethods(), jni::tapeMethods()}) {
    if (env->RegisterNatives(owner, methods.data(), jni::countOf(methods)) != JNI_OK) return JNI_ERR;
  }
  return JNI_VERSION_10;
}

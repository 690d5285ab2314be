// What the JNI functions share: Java's arrays as vectors, and failures as exceptions. A function that has raised a Java
// exception unwinds with Raised, so that it makes no further JNI call.
#pragma once

#include <jni.h>
#include <tandem/native/tandem_c.h>

#include <algorithm>
#include <atomic>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace tandem::jni {

struct Raised {};

/// Raises the TandemException of a status in Java.
void raise(JNIEnv* env, int32_t status, const char* message) noexcept;

class Jni {
 public:
  template <class T>
  using Vector = boost::container::small_vector<T, 8>;

  explicit Jni(JNIEnv* env) : env_(env) {}

  JNIEnv* operator->() const { return env_; }

  [[noreturn]] void fail(int32_t status, const char* message) const {
    raise(env_, status, message);
    throw Raised();
  }

  /// Takes the result of a call of the C interface.
  void check(int32_t status) const {
    if (status != TND_OK) fail(status, tnd_last_error());
  }

  /// Takes the result of a JNI call that returns null when it raises an exception.
  template <class T>
  T made(T result) const {
    if (result != nullptr) return result;
    if (env_->ExceptionCheck()) throw Raised();
    fail(TND_OUT_OF_MEMORY, "the JVM is out of memory");
  }

  /// The elements of a primitive array, as the C type of the same size. Null is an empty array.
  template <class T, class Array, class Element>
  Vector<T> read(Array array, void (JNIEnv::*get)(Array, jsize, jsize, Element*)) const {
    static_assert(sizeof(T) == sizeof(Element));
    Vector<T> values(array != nullptr ? env_->GetArrayLength(array) : 0);
    if (!values.empty())
      (env_->*get)(array, 0, static_cast<jsize>(values.size()), reinterpret_cast<Element*>(values.data()));
    return values;
  }
  Vector<int64_t> longs(jlongArray array) const { return read<int64_t>(array, &JNIEnv::GetLongArrayRegion); }
  Vector<tnd_array> handles(jlongArray array) const { return read<tnd_array>(array, &JNIEnv::GetLongArrayRegion); }

  /// Text crosses as bytes, since JNI's own strings are not true UTF-8.
  std::string text(jbyteArray array) const {
    std::string bytes(array != nullptr ? env_->GetArrayLength(array) : 0, '\0');
    if (!bytes.empty())
      env_->GetByteArrayRegion(array, 0, static_cast<jsize>(bytes.size()), reinterpret_cast<jbyte*>(bytes.data()));
    return bytes;
  }
  jbyteArray bytes(std::string_view text) const {
    if (text.size() > INT32_MAX) fail(TND_OUT_OF_MEMORY, "the text is too long for Java");
    const auto length = static_cast<jsize>(text.size());
    jbyteArray array = made(env_->NewByteArray(length));
    env_->SetByteArrayRegion(array, 0, length, reinterpret_cast<const jbyte*>(text.data()));
    return array;
  }

  /// The texts of a byte[][]. Null is an empty list.
  std::vector<std::string> texts(jobjectArray array) const {
    std::vector<std::string> all(array != nullptr ? env_->GetArrayLength(array) : 0);
    for (size_t i = 0; i < all.size(); ++i) {
      jobject element = env_->GetObjectArrayElement(array, static_cast<jsize>(i));
      all[i] = text(static_cast<jbyteArray>(element));
      env_->DeleteLocalRef(element);
    }
    return all;
  }
  jobjectArray textArray(std::span<const char* const> texts) const {
    jobjectArray array =
        made(env_->NewObjectArray(static_cast<jsize>(texts.size()), made(env_->FindClass("[B")), nullptr));
    for (size_t i = 0; i < texts.size(); ++i) {
      jbyteArray element = bytes(texts[i]);
      env_->SetObjectArrayElement(array, static_cast<jsize>(i), element);
      env_->DeleteLocalRef(element);
    }
    return array;
  }

  jlongArray longArray(std::span<const int64_t> values) const {
    jlongArray array = made(env_->NewLongArray(static_cast<jsize>(values.size())));
    env_->SetLongArrayRegion(array, 0, static_cast<jsize>(values.size()), values.data());
    return array;
  }

 private:
  JNIEnv* env_;
};

inline std::vector<const char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
  return pointers;
}

template <class T>
int32_t countOf(const T& values) {
  return static_cast<int32_t>(values.size());
}

/// Makes a static native method of `kFunction`, which takes a Jni and then the method's parameters.
template <auto kFunction>
struct Method;

template <class Result, class... Parameters, Result (*kFunction)(Jni, Parameters...)>
struct Method<kFunction> {
  static Result call(JNIEnv* env, jclass /*owner*/, Parameters... parameters) noexcept {
    try {
      return kFunction(Jni(env), parameters...);
    } catch (const std::bad_alloc&) {
      raise(env, TND_OUT_OF_MEMORY, "out of host memory");
    } catch (const Raised&) {  // NOLINT(bugprone-empty-catch): Java throws it on return
    }
    return Result();
  }
};

template <auto kFunction>
JNINativeMethod method(const char* name, const char* signature) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(&Method<kFunction>::call)};
}

/// The methods of org.tandemnd.Native, by file.
std::span<const JNINativeMethod> arrayMethods();
std::span<const JNINativeMethod> callMethods();
std::span<const JNINativeMethod> customOpMethods();
std::span<const JNINativeMethod> deviceMethods();
std::span<const JNINativeMethod> embeddingMethods();
std::span<const JNINativeMethod> fileMethods();
std::span<const JNINativeMethod> functionMethods();
std::span<const JNINativeMethod> profileMethods();
std::span<const JNINativeMethod> tapeMethods();

/// Lets any thread call into the JVM while it lives. An exception that the thread has pending is set aside meanwhile,
/// and one that a call raises is dropped.
class Upcall {
 public:
  Upcall();
  ~Upcall();
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;

  /// Null if the JVM has ended, or has no room.
  JNIEnv* env() const { return hasFrame_ ? env_ : nullptr; }
  /// Returns a method of the object, or null.
  jmethodID method(jobject object, const char* name, const char* signature) const {
    return hasFrame_ ? env_->GetMethodID(env_->GetObjectClass(object), name, signature) : nullptr;
  }

 private:
  JNIEnv* env_ = nullptr;
  bool isNewThread_ = false;
  bool hasFrame_ = false;
  jthrowable pending_ = nullptr;
};

/// Whether Java has ever set an allocator. An op may then call into the JVM.
inline std::atomic<bool> hasJavaAllocator = false;

/// Deletes a global reference, on any thread.
void deleteReference(void* reference);

}  // namespace tandem::jni

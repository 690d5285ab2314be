// The native methods for compiled functions and the other transforms. Each callback goes to Callback.run.
#include <memory>
#include <utility>

#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

enum Transform : jint { SCAN, VMAP, JVP, JACOBIAN };

// Java returns a status, and then up to `room` words.
int32_t runInJava(jobject callback, const tnd_array* arguments, int32_t count, uint64_t* words, size_t room) noexcept
    try {
  const Upcall java;
  jmethodID run = java.method(callback, "run", "([J)[J");
  if (run == nullptr) return tnd_fail(TND_KERNEL_FAILURE, "the JVM cannot be called");
  const Jni jni(java.env());
  jobject returned = jni->CallObjectMethod(
      callback, run, jni.longArray(std::span(reinterpret_cast<const int64_t*>(arguments), count)));
  if (jni->ExceptionCheck()) throw Raised();
  const auto all = jni.longs(static_cast<jlongArray>(returned));
  std::copy_n(all.begin() + 1, std::min(all.size() - 1, room), words);
  return static_cast<int32_t>(all[0]);
} catch (...) {
  return tnd_fail(TND_OUT_OF_MEMORY, "the JVM is out of memory or of stack");
}

int32_t callFunction(void* callback, const tnd_array* arguments, int32_t count, tnd_array* results) {
  return runInJava(static_cast<jobject>(callback), arguments, count, results, TND_MAX_RESULTS);
}

// The function of the compiled call that the thread is in. A compiled function holds no reference to it, so that the
// two can be collected together.
thread_local jobject currentFunction = nullptr;

class FunctionScope {
 public:
  FunctionScope(Jni jni, jobject callback)
      : outer_(std::exchange(currentFunction, jni.made(jni->NewGlobalRef(callback)))), jni_(jni) {}
  ~FunctionScope() { jni_->DeleteGlobalRef(std::exchange(currentFunction, outer_)); }
  FunctionScope(const FunctionScope&) = delete;
  FunctionScope& operator=(const FunctionScope&) = delete;

 private:
  jobject outer_;
  Jni jni_;
};

int32_t callCurrent(void* /*user*/, const tnd_array* arguments, int32_t count, tnd_array* results) {
  return callFunction(currentFunction, arguments, count, results);
}

// `call` takes the arguments, their count, the slots of the results and their count.
template <class Call>
jlongArray resultsOf(Jni jni, jobject callback, jlongArray arguments, size_t room, const Call& call) {
  const FunctionScope scope(jni, callback);
  const auto given = jni.handles(arguments);
  const auto results = std::make_unique_for_overwrite<tnd_array[]>(room);
  auto count = static_cast<int32_t>(room);
  jni.check(call(given.data(), countOf(given), results.get(), &count));
  try {
    return jni.longArray(std::span(reinterpret_cast<const int64_t*>(results.get()), count));
  } catch (...) {
    std::for_each_n(results.get(), count, tnd_array_release);
    throw;
  }
}

jlong compile(Jni jni) {
  tnd_compiled compiled = 0;
  jni.check(tnd_compile(callCurrent, nullptr, &compiled));
  return static_cast<jlong>(compiled);
}

jlongArray callCompiled(Jni jni, jlong compiled, jobject callback, jlongArray arguments, jlong context) {
  return resultsOf(jni, callback, arguments, TND_MAX_RESULTS, [&](auto given, int32_t count, auto... results) {
    return tnd_compiled_call(compiled, given, count, context, results...);
  });
}

jbyteArray explain(Jni jni, jlong compiled) {
  const char* text = nullptr;
  jni.check(tnd_compiled_explain(compiled, &text));
  return jni.bytes(text);
}

void closeCompiled(Jni jni, jlong compiled) { jni.check(tnd_compiled_close(compiled)); }

jlongArray transform(Jni jni, jint kind, jobject callback, jlongArray arrays, jint carried, jlong length,
                     jboolean reverse, jlong context) {
  const size_t room =
      size_t{TND_MAX_RESULTS} * std::clamp(kind == JACOBIAN ? jni->GetArrayLength(arrays) : 0, 2, TND_MAX_RESULTS);
  return resultsOf(jni, callback, arrays, room, [&](auto given, int32_t count, auto... results) {
    if (kind == SCAN)
      return tnd_scan(callCurrent, nullptr, given, count, carried, length, reverse, context, results...);
    return (kind == VMAP  ? tnd_vmap
            : kind == JVP ? tnd_jvp
                          : tnd_jacobian)(callCurrent, nullptr, given, count, context, results...);
  });
}

void atEachCall(Jni jni, jobject callback, jlongArray arrays, jint firstWritten, jlong context) {
  const auto given = jni.handles(arrays);
  jni.check(tnd_at_each_call(callFunction, jni.made(jni->NewGlobalRef(callback)), deleteReference, given.data(),
                             countOf(given), firstWritten, context));
}

jlong counterAtEachCall(Jni jni, jobject callback) {
  const auto next = [](void* held, int64_t* draw) {
    return runInJava(static_cast<jobject>(held), nullptr, 0, reinterpret_cast<uint64_t*>(draw), 2);
  };
  int64_t draw[2] = {};
  jni.check(tnd_draw_at_each_call(next, jni.made(jni->NewGlobalRef(callback)), deleteReference, draw));
  return draw[1];
}

void forbidReplay(Jni jni, jbyteArray reason) { jni.check(tnd_forbid_replay(jni.text(reason).c_str())); }

}  // namespace

std::span<const JNINativeMethod> functionMethods() {
  static const JNINativeMethod kMethods[] = {
      method<compile>("compile", "()J"),
      method<callCompiled>("callCompiled", "(JLjava/lang/Object;[JJ)[J"),
      method<explain>("explain", "(J)[B"),
      method<closeCompiled>("closeCompiled", "(J)V"),
      method<transform>("transform", "(ILjava/lang/Object;[JIJZJ)[J"),
      method<atEachCall>("atEachCall", "(Ljava/lang/Object;[JIJ)V"),
      method<counterAtEachCall>("counterAtEachCall", "(Ljava/lang/Object;)J"),
      method<forbidReplay>("forbidReplay", "([B)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

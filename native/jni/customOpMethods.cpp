// The native methods for ops that are written in Java. Each callback goes to CustomOp.run.
#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

enum Step : jint { SHAPE, COMPUTE, GRADIENT };

template <class T>
std::vector<int64_t> asLongs(const T* values, int32_t count) {
  return {values, values + count};
}

// Hands `take` the handles or the shapeInfo words that Java returns after its status.
template <class Take>
int32_t runStep(void* callbacks, Step step, const tnd_call& call, bool hasOutputs, const tnd_array* outputGradients,
                const uint8_t* needed, const Take& take) noexcept try {
  const Upcall java;
  jmethodID run = java.method(static_cast<jobject>(callbacks), "run", "(I[[J[D[[B)[J");
  if (run == nullptr) return tnd_fail(TND_KERNEL_FAILURE, "the JVM cannot be called");
  const Jni jni(java.env());
  const tnd_args& args = call.args;
  const std::vector<int64_t> lists[] = {asLongs(call.inputs, call.input_count),
                                        asLongs(call.outputs, hasOutputs ? call.output_count : 0),
                                        asLongs(outputGradients, step == GRADIENT ? call.output_count : 0),
                                        asLongs(needed, step == GRADIENT ? call.input_count : 0),
                                        asLongs(args.i, args.i_count),
                                        asLongs(args.b, args.b_count),
                                        asLongs(args.d, args.d_count)};
  jobjectArray integers = jni.made(jni->NewObjectArray(std::size(lists), jni.made(jni->FindClass("[J")), nullptr));
  for (jsize at = 0; const auto& list : lists) jni->SetObjectArrayElement(integers, at++, jni.longArray(list));
  jdoubleArray doubles = jni.made(jni->NewDoubleArray(args.t_count));
  if (args.t_count > 0) jni->SetDoubleArrayRegion(doubles, 0, args.t_count, args.t);
  jobject returned = jni->CallObjectMethod(static_cast<jobject>(callbacks), run, step, integers, doubles,
                                           jni.textArray(std::span(args.s, args.s_count)));
  if (jni->ExceptionCheck()) throw Raised();
  const auto words = jni.longs(static_cast<jlongArray>(returned));
  take(std::span(words.data() + 1, words.size() - 1));
  return static_cast<int32_t>(words[0]);
} catch (...) {
  return tnd_fail(TND_OUT_OF_MEMORY, "the JVM is out of memory or of stack");
}

int32_t shape(void* callbacks, const tnd_call* call, int64_t (*shapeInfos)[TND_MAX_SHAPE_INFO_WORDS]) {
  return runStep(callbacks, SHAPE, *call, false, nullptr, nullptr, [&](std::span<const int64_t> words) {
    for (size_t at = 0; at < words.size(); at += TND_MAX_SHAPE_INFO_WORDS)
      std::copy_n(&words[at], TND_MAX_SHAPE_INFO_WORDS, *shapeInfos++);
  });
}

int32_t compute(void* callbacks, const tnd_call* call) {
  return runStep(callbacks, COMPUTE, *call, call->outputs[0] != 0, nullptr, nullptr,
                 [&](std::span<const int64_t> handles) { std::ranges::copy(handles, call->outputs); });
}

int32_t gradient(void* callbacks, const tnd_call* call, const tnd_array* outputGradients, const uint8_t* needed,
                 tnd_array* inputGradients) {
  return runStep(callbacks, GRADIENT, *call, true, outputGradients, needed,
                 [&](std::span<const int64_t> handles) { std::ranges::copy(handles, inputGradients); });
}

void registerOp(Jni jni, jbyteArray name, jint inputs, jint outputs, jboolean hasShape, jboolean hasGradient,
                jobject callbacks) {
  const std::string text = jni.text(name);
  jobject reference = jni.made(jni->NewGlobalRef(callbacks));
  const tnd_op_callbacks op{
      text.c_str(), inputs, outputs, hasShape ? shape : nullptr, compute, hasGradient ? gradient : nullptr, reference};
  const int32_t status = tnd_op_register(&op, nullptr);
  if (status != TND_OK) jni->DeleteGlobalRef(reference);
  jni.check(status);
}

void setFailure(Jni jni, jint status, jbyteArray message) { tnd_fail(status, jni.text(message).c_str()); }

}  // namespace

std::span<const JNINativeMethod> customOpMethods() {
  static const JNINativeMethod kMethods[] = {
      method<registerOp>("registerOp", "([BIIZZLjava/lang/Object;)V"),
      method<setFailure>("setFailure", "(I[B)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

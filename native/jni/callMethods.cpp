// The native methods for ops and the process.
#include <cstring>
#include <vector>

#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

// The arguments of Op.java. Each kind's array holds the values that are given by position, and then those that are
// given by name. `names` has the names, each ending in a zero, and `layout` a kind and a count for each.
class Arguments {
 public:
  Arguments(Jni jni, jdoubleArray t, jlongArray i, jbooleanArray b, jintArray d, jobjectArray s, jbyteArray names,
            jintArray layout, jlong context)
      : t_(jni.read<double>(t, &JNIEnv::GetDoubleArrayRegion)),
        i_(jni.longs(i)),
        b_(jni.read<uint8_t>(b, &JNIEnv::GetBooleanArrayRegion)),
        d_(jni.read<int32_t>(d, &JNIEnv::GetIntArrayRegion)),
        texts_(jni.texts(s)),
        s_(pointersTo(texts_)),
        names_(jni.read<char>(names, &JNIEnv::GetByteArrayRegion)) {
    args_ = {i_.data(),
             t_.data(),
             b_.data(),
             d_.data(),
             s_.data(),
             countOf(i_),
             countOf(t_),
             countOf(b_),
             countOf(d_),
             countOf(s_),
             static_cast<tnd_context>(context)};
    const auto pairs = jni.read<int32_t>(layout, &JNIEnv::GetIntArrayRegion);
    const char* name = names_.data();
    for (size_t at = 0; at < pairs.size(); at += 2, name += std::strlen(name) + 1)
      named_.push_back({name, pairs[at], pairs[at + 1], nullptr});
    for (size_t at = named_.size(); at-- > 0;) named_[at].values = takeLast(named_[at].kind, named_[at].count);
  }

  const tnd_args* positional() const { return &args_; }
  const tnd_named_arg* named() const { return named_.data(); }
  int32_t namedCount() const { return countOf(named_); }

 private:
  // Takes values off the end of the positional ones, and returns the first of them.
  const void* takeLast(int32_t kind, int32_t count) {
    switch (kind) {
      case TND_ARG_DOUBLE:
        return args_.t + (args_.t_count -= count);
      case TND_ARG_INT:
        return args_.i + (args_.i_count -= count);
      case TND_ARG_BOOL:
        return args_.b + (args_.b_count -= count);
      case TND_ARG_DTYPE:
        return args_.d + (args_.d_count -= count);
      default:
        return static_cast<const void*>(args_.s + (args_.s_count -= count));
    }
  }

  Jni::Vector<double> t_;
  Jni::Vector<int64_t> i_;
  Jni::Vector<uint8_t> b_;
  Jni::Vector<int32_t> d_;
  std::vector<std::string> texts_;
  std::vector<const char*> s_;
  Jni::Vector<char> names_;
  Jni::Vector<tnd_named_arg> named_;
  tnd_args args_;
};

jlong findOp(Jni jni, jbyteArray name) {
  tnd_op op = 0;
  jni.check(tnd_op_find(jni.text(name).c_str(), &op));
  return static_cast<jlong>(op);
}

jint outputCount(Jni jni, jlong op) {
  int32_t count = 0;
  jni.check(tnd_op_output_count(op, &count));
  return count;
}

// The commonest calls need no Java array.
jlong call(Jni jni, jlong op, jint inputCount, jlong x, jlong y, jlong z, jlong out, jlong context) {
  const tnd_array inputs[] = {static_cast<tnd_array>(x), static_cast<tnd_array>(y), static_cast<tnd_array>(z)};
  auto output = static_cast<tnd_array>(out);
  tnd_args args{};
  args.context = context;
  jni.check(tnd_op_execute(op, inputs, std::min(inputCount, 3), &output, 1, context != 0 ? &args : nullptr));
  return static_cast<jlong>(output);
}

void execute(Jni jni, jlong op, jlongArray inputs, jlongArray outputs, jdoubleArray t, jlongArray i, jbooleanArray b,
             jintArray d, jobjectArray s, jbyteArray names, jintArray layout, jlong context) {
  const Arguments arguments(jni, t, i, b, d, s, names, layout, context);
  const auto in = jni.handles(inputs);
  auto out = jni.handles(outputs);
  jni.check(tnd_op_execute_named(op, in.data(), countOf(in), out.data(), countOf(out), arguments.positional(),
                                 arguments.named(), arguments.namedCount()));
  jni->SetLongArrayRegion(outputs, 0, countOf(out), reinterpret_cast<const jlong*>(out.data()));
}

// The shapeInfos, one after the other.
jlongArray outputShapes(Jni jni, jlong op, jlongArray inputs, jdoubleArray t, jlongArray i, jbooleanArray b,
                        jintArray d, jobjectArray s, jbyteArray names, jintArray layout, jlong context) {
  const Arguments arguments(jni, t, i, b, d, s, names, layout, context);
  const auto in = jni.handles(inputs);
  const int64_t* const* infos = nullptr;
  int32_t count = 0;
  jni.check(tnd_op_output_shapes_named(op, in.data(), countOf(in), arguments.positional(), arguments.named(),
                                       arguments.namedCount(), &infos, &count));
  std::vector<int64_t> words;
  for (const int64_t* info : std::span(infos, count))
    words.insert(words.end(), info, info + 2 * std::max<int64_t>(info[0], 1) + 4);
  return jni.longArray(words);
}

jbyteArray opList(Jni jni) {
  const char* json = nullptr;
  jni.check(tnd_op_list(&json));
  return jni.bytes(json);
}

void loadPlugin(Jni jni, jbyteArray path) { jni.check(tnd_load_plugin(jni.text(path).c_str())); }

jint threads(Jni jni) {
  int32_t count = 0;
  jni.check(tnd_get_threads(&count));
  return count;
}

void setThreads(Jni jni, jint threads) { jni.check(tnd_set_threads(threads)); }

jlong counter(Jni jni, jbyteArray name) {
  int64_t value = 0;
  jni.check(tnd_counter(jni.text(name).c_str(), &value));
  return value;
}

}  // namespace

std::span<const JNINativeMethod> callMethods() {
  static const JNINativeMethod kMethods[] = {
      method<findOp>("findOp", "([B)J"),
      method<outputCount>("outputCount", "(J)I"),
      method<call>("call", "(JIJJJJJ)J"),
      method<execute>("execute", "(J[J[J[D[J[Z[I[[B[B[IJ)V"),
      method<outputShapes>("outputShapes", "(J[J[D[J[Z[I[[B[B[IJ)[J"),
      method<opList>("opList", "()[B"),
      method<loadPlugin>("loadPlugin", "([B)V"),
      method<setThreads>("setThreads", "(I)V"),
      method<threads>("threads", "()I"),
      method<counter>("counter", "([B)J"),
  };
  return kMethods;
}

}  // namespace tandem::jni

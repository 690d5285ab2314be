// The native methods for profiles and NaN checks.
#include <bit>

#include "native/jni/Jni.h"

namespace tandem::jni {
namespace {

template <int32_t (*kOpen)(uint64_t*)>
jlong open(Jni jni) {
  uint64_t handle = 0;
  jni.check(kOpen(&handle));
  return static_cast<jlong>(handle);
}

template <int32_t (*kEnd)(uint64_t)>
void end(Jni jni, jlong handle) {
  jni.check(kEnd(handle));
}

// Returns the rows' names, and their numbers in one long[], which starts with the peak and has the times as bits.
jobjectArray profileRows(Jni jni, jlong profile) {
  const tnd_profile_row* rows = nullptr;
  int32_t count = 0;
  std::vector<int64_t> numbers(1);
  jni.check(tnd_profile_rows(profile, &rows, &count, numbers.data()));
  std::vector<const char*> names;
  for (const tnd_profile_row& row : std::span(rows, count)) {
    names.push_back(row.op);
    numbers.insert(numbers.end(),
                   {row.calls, std::bit_cast<int64_t>(row.seconds), std::bit_cast<int64_t>(row.device_seconds),
                    row.bytes, row.launches, row.transfers, row.transferred_bytes, row.waits});
  }
  jobjectArray both =
      jni.made(jni->NewObjectArray(2, jni.made(jni->FindClass("java/lang/Object")), jni.textArray(names)));
  jni->SetObjectArrayElement(both, 1, jni.longArray(numbers));
  return both;
}

jbyteArray profileText(Jni jni, jlong profile) {
  const char* text = nullptr;
  jni.check(tnd_profile_to_string(profile, &text));
  return jni.bytes(text);
}

void saveTrace(Jni jni, jlong profile, jbyteArray path) {
  jni.check(tnd_profile_save_trace(profile, jni.text(path).c_str()));
}

}  // namespace

std::span<const JNINativeMethod> profileMethods() {
  static const JNINativeMethod kMethods[] = {
      method<open<tnd_profile_open>>("openProfile", "()J"),
      method<end<tnd_profile_stop>>("stopProfile", "(J)V"),
      method<end<tnd_profile_close>>("closeProfile", "(J)V"),
      method<profileRows>("profileRows", "(J)[Ljava/lang/Object;"),
      method<profileText>("profileText", "(J)[B"),
      method<saveTrace>("saveTrace", "(J[B)V"),
      method<open<tnd_nan_check_open>>("openNanCheck", "()J"),
      method<end<tnd_nan_check_close>>("closeNanCheck", "(J)V"),
  };
  return kMethods;
}

}  // namespace tandem::jni

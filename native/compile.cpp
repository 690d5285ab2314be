// The C interface to compiled functions and the other transforms.
#include <tandem/ops/compile.h>
#include <tandem/ops/transforms.h>

#include <algorithm>

#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/OpenHandles.h"
#include "native/arrayHandles.h"
#include "ops/compiler/hostSteps.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using CompiledFunctions = OpenHandles<Compiled<ArrayFunction>, HandleKind::COMPILED>;

ArrayFunction functionOf(tnd_array_function function, void* user) {
  required(function, "function");
  return [=](const Arrays& arguments) {
    const NewHandles handles(arguments);
    ResultSlots results(TND_MAX_RESULTS, [&](tnd_array handle) { return handles.contains(handle); });
    runCallback("the function", [&] {
      return function(user, handles.data(), static_cast<int32_t>(arguments.size()), results.handles.data());
    });
    const auto count = static_cast<int32_t>(std::ranges::find(results.handles, 0) - results.handles.begin());
    return arraysOf(results.handles.data(), count, "the function's result");
  };
}

template <class Transform>
int32_t giveResults(const tnd_array* arrays, int32_t count, tnd_context context, tnd_array* results,
                    int32_t* result_count, const Transform& transform) {
  return guarded([&] {
    listAt(results, *required(result_count, "result_count"), "results");
    const LaunchContext::Scope scope(contextOf(context));
    const Arrays made = transform(arraysOf(arrays, count, "argument"));
    const int32_t room = std::exchange(*result_count, static_cast<int32_t>(made.size()));
    if (*result_count > room) fail(Status::BAD_ARGUMENTS, "there are ", *result_count, " results, but room for ", room);
    NewHandles(made).handOver(results);
  });
}

std::shared_ptr<void> holding(void* user, void (*release)(void*)) {
  return {user, [release](void* held) {
            if (release != nullptr) release(held);
          }};
}

}  // namespace

int32_t tnd_compile(tnd_array_function function, void* user, tnd_compiled* out) {
  return guarded([&] {
    required(out, "out");
    *out = CompiledFunctions::instance().add(std::make_shared<Compiled<ArrayFunction>>(functionOf(function, user)));
  });
}

int32_t tnd_compiled_call(tnd_compiled compiled, const tnd_array* arguments, int32_t count, tnd_context context,
                          tnd_array* results, int32_t* result_count) {
  return giveResults(arguments, count, context, results, result_count, [&](const Arrays& given) {
    return (*CompiledFunctions::instance().get(compiled, "compiled function"))(given);
  });
}

int32_t tnd_compiled_explain(tnd_compiled compiled, const char** text) {
  return guarded([&] {
    struct Explanation : std::string {};
    std::string& kept = perThread<Explanation>();
    kept = CompiledFunctions::instance().get(compiled, "compiled function")->explain();
    *required(text, "text") = kept.c_str();
  });
}

int32_t tnd_compiled_close(tnd_compiled compiled) {
  return guarded([&] { CompiledFunctions::instance().get(compiled, "compiled function", true); });
}

int32_t tnd_scan(tnd_array_function body, void* user, const tnd_array* arrays, int32_t count, int32_t carried,
                 int64_t length, int32_t reverse, tnd_context context, tnd_array* results, int32_t* result_count) {
  return giveResults(arrays, count, context, results, result_count, [&](const Arrays& given) {
    if (carried < 0 || carried > count)
      fail(Status::BAD_ARGUMENTS, "scan: cannot carry ", carried, " of ", count, " arrays");
    return scan(functionOf(body, user), std::span(given).first(carried), std::span(given).subspan(carried), length,
                reverse != 0);
  });
}

int32_t tnd_vmap(tnd_array_function function, void* user, const tnd_array* arrays, int32_t count, tnd_context context,
                 tnd_array* results, int32_t* result_count) {
  return giveResults(arrays, count, context, results, result_count,
                     [&](const Arrays& given) { return vmap(functionOf(function, user), given); });
}

int32_t tnd_jvp(tnd_array_function function, void* user, const tnd_array* arrays, int32_t count, tnd_context context,
                tnd_array* results, int32_t* result_count) {
  return giveResults(arrays, count, context, results, result_count, [&](const Arrays& given) {
    if (count % 2 != 0) fail(Status::BAD_ARGUMENTS, "jvp: takes a tangent for each array, but got ", count, " in all");
    auto [values, derivatives] =
        jvp(functionOf(function, user), std::span(given).first(count / 2), std::span(given).last(count / 2));
    values.insert(values.end(), derivatives.begin(), derivatives.end());
    return values;
  });
}

int32_t tnd_jacobian(tnd_array_function function, void* user, const tnd_array* arrays, int32_t count,
                     tnd_context context, tnd_array* results, int32_t* result_count) {
  return giveResults(arrays, count, context, results, result_count,
                     [&](const Arrays& given) { return jacobian(functionOf(function, user), given); });
}

int32_t tnd_at_each_call(tnd_array_function step, void* user, void (*release)(void*), const tnd_array* arrays,
                         int32_t count, int32_t first_written, tnd_context context) {
  return guarded([&] {
    const std::shared_ptr<void> held = holding(user, release);
    const LaunchContext::Scope scope(contextOf(context));
    atEachCall([held, function = functionOf(step, user)](const Arrays& given) { function(given); },
               arraysOf(arrays, count, "array"), first_written);
  });
}

int32_t tnd_draw_at_each_call(int32_t (*next)(void*, int64_t*), void* user, void (*release)(void*), int64_t* draw) {
  return guarded([&] {
    const std::shared_ptr<void> held = holding(user, release);
    required(draw, "draw");
    const Draw taken = drawAtEachCall([held, next = required(next, "next")] {
      int64_t pair[2] = {};
      runCallback("the function", [&] { return next(held.get(), pair); });
      return Draw{pair[0], pair[1]};
    });
    draw[0] = taken.seed;
    draw[1] = taken.counter;
  });
}

int32_t tnd_forbid_replay(const char* reason) {
  return guarded([&] {
    if (*required(reason, "reason") == 0) fail(Status::BAD_INPUT, "the reason is empty");
    forbidReplay(reason);
  });
}

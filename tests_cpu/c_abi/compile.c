/* Compiled functions, and the other transforms. */
#include <string.h>

#include "checks.h"

static int32_t product(void* user, const tnd_array* arguments, int32_t count, tnd_array* results) {
  ++*(int*)user;
  if (count != 2) return tnd_fail(TND_BAD_ARGUMENTS, "it takes two factors");
  return tnd_op_execute(op_named("multiply"), arguments, 2, results, 1, NULL);
}

/* Releases the array. */
static double taken(tnd_array array, int64_t index) {
  const double value = element(array, index);
  OK(tnd_array_release(array));
  return value;
}

static void test_replays(tnd_array x) {
  int runs = 0;
  tnd_compiled compiled = 0;
  tnd_array arguments[] = {x, 0};
  tnd_array result = 0;
  int32_t count = 1;
  const char* text = "";
  OK(tnd_compile(product, &runs, &compiled));
  for (int call = 1; call <= 3; ++call) {
    OK(tnd_scalar_float(call, &arguments[1]));
    OK(tnd_compiled_call(compiled, arguments, 2, 0, &result, &count));
    CHECK(count == 1 && taken(result, 5) == 6 * call);
    OK(tnd_array_release(arguments[1]));
  }
  OK(tnd_compiled_explain(compiled, &text));
  CHECK(runs == 1 && strstr(text, "1 traced, 2 replayed") != NULL);
  FAILS(TND_BAD_ARGUMENTS, "two factors", tnd_compiled_call(compiled, arguments, 1, 0, &result, &count));
  OK(tnd_compiled_close(compiled));
  CHECK(tnd_compiled_call(compiled, arguments, 1, 0, &result, &count) != TND_OK);
}

void test_compile(void) {
  const tnd_array x = counting(2, 3);
  const tnd_array same[] = {x, x, x, x};
  tnd_array results[2] = {0};
  int runs = 0;
  int32_t count = 2;
  test_replays(x);

  OK(tnd_vmap(product, &runs, same, 2, 0, results, &count));
  CHECK(count == 1 && taken(results[0], 4) == 25);
  count = 2;
  OK(tnd_jvp(product, &runs, same, 4, 0, results, &count));
  CHECK(count == 2 && taken(results[0], 2) == 9 && taken(results[1], 2) == 18);
  OK(tnd_jacobian(product, &runs, same, 2, 0, results, &count));
  CHECK(count == 2 && taken(results[0], 7) == 2 && taken(results[1], 8) == 0);
  OK(tnd_scan(product, &runs, same, 2, 1, -1, 0, 0, results, &count));
  CHECK(count == 1 && taken(results[0], 5) == 6 * 3 * 6);
  OK(tnd_array_release(x));
}

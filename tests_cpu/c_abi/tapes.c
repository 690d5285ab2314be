#include "checks.h"

/* x * y, or with no y the sum of x. */
static tnd_array combined(tnd_array x, tnd_array y) {
  const tnd_array inputs[] = {x, y};
  tnd_array result = 0;
  OK(tnd_op_execute(op_named(y != 0 ? "multiply" : "reduce_sum"), inputs, y != 0 ? 2 : 1, &result, 1, NULL));
  return result;
}

static int32_t dot(void* calls, const tnd_array* arguments, int32_t count, tnd_array* value) {
  ++*(int*)calls;
  return tnd_op_execute(op_named("tensordot"), arguments, count, value, 1, NULL);
}

static int32_t first(void* user, const tnd_array* arguments, int32_t count, tnd_array* value) {
  (void)user;
  *value = count > 0 ? arguments[0] : 0;
  return TND_OK;
}

static void release_all(const tnd_array* arrays, int count) {
  for (int i = 0; i < count; ++i) OK(tnd_array_release(arrays[i]));
}

static void a_tape_gives_one_gradient(void) {
  tnd_tape tape = 0;
  tnd_array a[5] = {counting(1, 3)};
  OK(tnd_tape_open(&tape));
  OK(tnd_tape_watch(tape, a[0]));
  OK(tnd_tape_pause());
  a[1] = combined(a[0], a[0]);
  OK(tnd_tape_resume());
  a[2] = combined(a[0], a[1]);
  a[3] = combined(a[2], 0);
  FAILS(TND_BAD_INPUT, "no pause", tnd_tape_resume());
  FAILS(TND_BAD_HANDLE, "not the handle of a tape", tnd_tape_watch(a[0], a[0]));
  FAILS(TND_BAD_HANDLE, "the target", tnd_tape_gradient(tape, tape, 0, a, 1, 0, &a[4]));
  FAILS(TND_BAD_INPUT, "gradients is null", tnd_tape_gradient(tape, a[3], 0, a, 1, 0, NULL));
  FAILS(TND_BAD_SHAPE, "needs a seed", tnd_tape_gradient(tape, a[2], 0, a, 1, 0, &a[4]));
  CHECK(a[4] == 0);
  OK(tnd_tape_gradient(tape, a[3], 0, a, 1, 0, &a[4]));
  CHECK(element(a[4], 2) == 9);
  OK(tnd_tape_close(tape));
  FAILS(TND_BAD_HANDLE, "not the handle of a tape", tnd_tape_close(tape));
  release_all(a, 5);
}

static void a_function_is_differentiated(void) {
  int calls = 0;
  tnd_array a[7] = {counting(2, 2), counting(2, 2)};
  OK(tnd_value_and_grad(dot, &calls, a, 2, &a[2], &a[3]));
  CHECK(calls == 1 && element(a[2], 0) == 30 && element(a[3], 1) == 2 && element(a[4], 3) == 4);
  FAILS(TND_BAD_ARGUMENTS, "tensordot: takes inputs", tnd_value_and_grad(dot, &calls, a, 1, NULL, &a[5]));
  FAILS(TND_BAD_HANDLE, "the function's value", tnd_value_and_grad(first, NULL, a, 0, NULL, &a[5]));
  FAILS(TND_BAD_INPUT, "function is null", tnd_value_and_grad(NULL, NULL, a, 1, NULL, &a[5]));
  OK(tnd_value_and_grad(first, NULL, &a[2], 1, &a[5], &a[6]));
  CHECK(element(a[5], 0) == 30 && element(a[6], 0) == 1);
  release_all(a, 7);
}

void test_tapes(void) {
  a_tape_gives_one_gradient();
  a_function_is_differentiated();
}

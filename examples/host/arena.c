/* A framework that keeps its tensors in an arena of its own, and has Tandem run ten ops on them on a device. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tandem/native/tandem_c.h>

enum { ARENA = 1 << 20, LENGTH = 1024, FLOAT32 = 8192 };

static void check(int32_t status) {
  if (status == TND_OK) return;
  fprintf(stderr, "%s\n", tnd_last_error());
  exit(1);
}

static long long counter(const char* name) {
  int64_t value = 0;
  check(tnd_counter(name, &value));
  return value;
}

int main(void) {
  static float memory[ARENA];
  const int64_t whole[] = {1, ARENA, 1, FLOAT32, 1, 'c'};
  const int64_t tensor[] = {1, LENGTH, 1, FLOAT32, 1, 'c'};
  const int64_t x_at = 5000;
  const int64_t y_at = 700000;
  tnd_args on_device = {0};
  tnd_array arena = 0, x = 0, y = 0;
  check(tnd_context_get(0, NULL, &on_device.context));

  /* In place of NULL, a framework that has an arena on the device too would give its address. */
  check(tnd_array_wrap_pair(memory, NULL, sizeof memory, on_device.context, whole, 6, 0, 0, NULL, NULL, &arena));
  check(tnd_array_view(arena, tensor, 6, x_at, &x));
  check(tnd_array_view(arena, tensor, 6, y_at, &y));

  /* The framework says what it changes. */
  check(tnd_prepare_primary_use(&x, 1, NULL, 0));
  for (int i = 0; i < LENGTH; ++i) memory[x_at + i] = 1 + (float)i / LENGTH;
  check(tnd_register_primary_use(&x, 1, NULL, 0));

  /* Five times over, y = sqrt(y * x), where y starts as x and so stays x. */
  tnd_op multiply = 0, root = 0;
  check(tnd_op_find("multiply", &multiply));
  check(tnd_op_find("sqrt", &root));
  for (int step = 0; step < 5; ++step) {
    const tnd_array factors[] = {step == 0 ? x : y, x};
    check(tnd_op_execute(multiply, factors, 2, &y, 1, &on_device));
    check(tnd_op_execute(root, &y, 1, &y, 1, &on_device));
  }

  /* And what it reads. */
  int wrong = 0;
  check(tnd_prepare_primary_use(NULL, 0, (tnd_array[]){x, y}, 2));
  for (int i = 0; i < LENGTH; ++i) wrong += !(fabsf(memory[y_at + i] - memory[x_at + i]) < 1e-6F);
  check(tnd_register_primary_use(NULL, 0, (tnd_array[]){x, y}, 2));

  printf("%lld launches, %lld upload of %lld bytes, %lld download of %lld bytes, %d wrong results\n",
         counter("launches"), counter("uploads"), counter("uploaded_bytes"), counter("downloads"),
         counter("downloaded_bytes"), wrong);
  check(tnd_array_release(x));
  check(tnd_array_release(y));
  check(tnd_array_release(arena));
  return wrong != 0;
}

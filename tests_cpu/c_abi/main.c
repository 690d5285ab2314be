#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checks.h"

static int failures = 0;

void check(int holds, const char* what, const char* file, int line) {
  if (holds) return;
  ++failures;
  printf("%s:%d: %s\n  last error: %s\n", file, line, what, tnd_last_error());
}

int failed(int32_t got, int32_t status, const char* words) {
  return got == status && strstr(tnd_last_error(), words) != NULL;
}

tnd_array counting(int64_t rows, int64_t columns) {
  const int64_t info[] = {2, rows, columns, columns, 1, FLOAT64_BITS, 1, 'c'};
  tnd_array array = 0;
  void* data = NULL;
  OK(tnd_array_create(info, 8, &array));
  OK(tnd_array_map(array, 1, &data));
  for (int64_t i = 0; i < rows * columns; ++i) ((double*)data)[i] = (double)(i + 1);
  OK(tnd_array_unmap(array));
  return array;
}

double element(tnd_array array, int64_t index) {
  double value = -1;
  OK(tnd_array_get(array, &index, 1, TND_FLOAT64, &value));
  return value;
}

int64_t counter(const char* name) {
  int64_t value = -1;
  OK(tnd_counter(name, &value));
  return value;
}

tnd_op op_named(const char* name) {
  tnd_op op = 0;
  OK(tnd_op_find(name, &op));
  return op;
}

/* The library still works once the main thread's own destructors have run. */
static void at_exit(void) {
  const char* text = "";
  tnd_array_to_string(counting(1, 9), &text);
  if (strcmp(text, "[[1. 2. 3. 4. 5. 6. 7. 8. 9.]]") != 0) _Exit(1);
}

int main(void) {
  CHECK(atexit(at_exit) == 0);
  const int64_t buffers = counter("live_buffers");
  CHECK(tnd_abi_version() == TND_ABI_VERSION);
  CHECK(strcmp(tnd_last_error(), "") == 0);
  test_arrays();
  test_ops();
  test_files();
  test_tapes();
  test_devices();
  test_callbacks();
  test_compile();
  test_memory();
  test_profiles();
  CHECK(counter("live_buffers") == buffers && counter("live_handles") == 0 && counter("live_bytes") == 0);
  printf("%d checks failed\n", failures);
  return failures > 0;
}

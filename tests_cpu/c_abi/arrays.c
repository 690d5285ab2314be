#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "checks.h"

static void count_call(void* calls) { ++*(int*)calls; }

static void creating_takes_extents_type_and_order(void) {
  const int64_t asked[] = {2, 2, 3, 30, 7, FLOAT32_BITS, 0, 'f'};
  const int64_t dense[] = {2, 2, 3, 1, 2, FLOAT32_BITS, 1, 'f'};
  const int64_t old_scalar[] = {0, FLOAT64_BITS, 1, 'c'};
  const int64_t* info = NULL;
  int32_t words = 0;
  tnd_array a = 0;
  OK(tnd_array_create(asked, 8, &a));
  OK(tnd_array_shape_info(a, &info, &words));
  CHECK(words == 8 && memcmp(info, dense, sizeof dense) == 0 && element(a, 5) == 0);
  OK(tnd_array_release(a));
  OK(tnd_array_create(old_scalar, 4, &a));
  OK(tnd_array_shape_info(a, &info, &words));
  CHECK(words == 6 && info[0] == 0 && info[3] == FLOAT64_BITS);
  OK(tnd_array_release(a));
}

static void a_bad_shape_info_is_refused(void) {
  const struct {
    int64_t info[8];
    int32_t words, status;
    const char* message;
  } cases[] = {
      {{2, 2, 3, 3, 1, FLOAT32_BITS, 1, 'c'}, 7, TND_BAD_SHAPE, "takes 8 words"},
      {{2, 2, 3, 3, 1, FLOAT32_BITS, 1, 'c'}, 0, TND_BAD_SHAPE, "no words"},
      {{2, 2, 3, 3, 1, FLOAT32_BITS, 1, 'c'}, -8, TND_BAD_ARGUMENTS, "is -8"},
      {{33, 2, 3, 3, 1, FLOAT32_BITS, 1, 'c'}, 8, TND_BAD_RANK, "rank 33"},
      {{2, -2, 3, 3, 1, FLOAT32_BITS, 1, 'c'}, 8, TND_BAD_SHAPE, "negative"},
      {{2, INT64_MAX, 3, 3, 1, FLOAT32_BITS, 1, 'c'}, 8, TND_BAD_SHAPE, "overflows"},
      {{2, 2, 3, 3, 1, 12288, 1, 'c'}, 8, TND_BAD_DATA_TYPE, "12288"},
      {{2, 2, 3, 3, 1, FLOAT32_BITS, 1, 'x'}, 8, TND_BAD_PARAMS, "order"},
      {{2, 1 << 27, 1 << 27, 1, 1, FLOAT32_BITS, 1, 'c'}, 8, TND_OUT_OF_MEMORY, "cannot allocate"},
  };
  tnd_array a = 77;
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; ++i) {
    FAILS(cases[i].status, cases[i].message, tnd_array_create(cases[i].info, cases[i].words, &a));
  }
  FAILS(TND_BAD_INPUT, "shape_info is null", tnd_array_create(NULL, 8, &a));
  FAILS(TND_BAD_INPUT, "out is null", tnd_array_create(cases[0].info, 8, NULL));
  CHECK(a == 77);
}

static void wrapped_memory_is_checked_and_released_once(void) {
  double data[6] = {1, 2, 3, 4, 5, 6};
  const int64_t backwards[] = {1, 3, -2, FLOAT64_BITS, 0, 'c'};
  const int64_t all[] = {1, 6, 1, FLOAT64_BITS, 1, 'c'};
  int calls = 0;
  tnd_array a = 0;
  tnd_array view = 0;
  FAILS(TND_BAD_SHAPE, "does not fit", tnd_array_wrap(data, 48, backwards, 6, 3, 0, count_call, &calls, &a));
  FAILS(TND_BAD_SHAPE, "does not fit", tnd_array_wrap(data, 47, all, 6, 0, 0, count_call, &calls, &a));
  FAILS(TND_BAD_SHAPE, "does not fit", tnd_array_wrap(data, 48, all, 6, INT64_MIN, 0, count_call, &calls, &a));
  FAILS(TND_BAD_SHAPE, "-1 bytes", tnd_array_wrap(data, -1, all, 6, 0, 0, count_call, &calls, &a));
  FAILS(TND_BAD_INPUT, "aligned", tnd_array_wrap((char*)data + 1, 47, backwards, 6, 4, 0, count_call, &calls, &a));
  FAILS(TND_BAD_INPUT, "null pointer", tnd_array_wrap(NULL, 48, all, 6, 0, 0, count_call, &calls, &a));
  FAILS(TND_BAD_PARAMS, "flags", tnd_array_wrap(data, 48, all, 6, 0, 4, count_call, &calls, &a));
  CHECK(calls == 0);

  void* first = NULL;
  int64_t offset = 0;
  int64_t bytes = 0;
  uint32_t flags = 0;
  OK(tnd_array_wrap(data, 48, backwards, 6, 5, TND_READ_ONLY, count_call, &calls, &a));
  OK(tnd_array_storage(a, &offset, &bytes, &flags));
  CHECK(offset == 5 && bytes == 48 && flags == TND_READ_ONLY && element(a, 2) == 2);
  OK(tnd_array_map(a, 0, &first));
  CHECK(first == &data[5]);
  FAILS(TND_BAD_SHAPE, "does not fit", tnd_array_view(a, all, 6, 1, &view));
  OK(tnd_array_view(a, all, 6, 0, &view));
  OK(tnd_array_release(a));
  FAILS(TND_BAD_OUTPUT, "read-only", tnd_array_map(view, 1, &first));
  FAILS(TND_BAD_OUTPUT, "read-only", tnd_array_set(view, &offset, 1, TND_FLOAT64, &data[0]));
  FAILS(TND_BAD_INPUT, "not mapped", tnd_array_unmap(view));
  CHECK(calls == 0 && element(view, 5) == 6);
  OK(tnd_array_release(view));
  CHECK(calls == 1);
}

static void released_and_invented_handles_give_a_status(void) {
  const tnd_array old = counting(1, 1);
  OK(tnd_array_release(old));
  const tnd_array live = counting(1, 1);
  const tnd_array bad[] = {
      0, 1, 12345, UINT64_MAX, old, live + 1, live + (1 << 20), live ^ UINT64_C(1) << 59, op_named("add")};
  for (size_t i = 0; i < sizeof bad / sizeof bad[0]; ++i) {
    void* data = NULL;
    CHECK(tnd_array_map(bad[i], 0, &data) == TND_BAD_HANDLE && tnd_array_unmap(bad[i]) == TND_BAD_HANDLE);
    CHECK(tnd_array_release(bad[i]) == TND_BAD_HANDLE && tnd_save_npy("unused.npy", bad[i]) == TND_BAD_HANDLE);
  }
  FAILS(TND_BAD_HANDLE, "was released", tnd_array_release(old));
  OK(tnd_array_release(live));
}

static void elements_text_and_files(void) {
  const tnd_array a = counting(2, 3);
  const int64_t at[] = {1, -1, 0};
  const int8_t value = -5;
  const char* text = NULL;
  tnd_array loaded = 0;
  OK(tnd_array_set(a, at, 2, TND_INT8, &value));
  FAILS(TND_BAD_RANK, "3 indices", tnd_array_set(a, at, 3, TND_INT8, &value));
  FAILS(TND_BAD_DATA_TYPE, "99", tnd_array_set(a, at, 2, 99, &value));
  int16_t all[6] = {0};
  FAILS(TND_BAD_SHAPE, "10 bytes", tnd_array_read(a, TND_INT16, all, 10));
  CHECK(tnd_array_read(a, TND_INT16, all, sizeof all) == TND_OK && all[1] == 2 && all[5] == -5);
  OK(tnd_save_npy("c_abi.npy", a));
  OK(tnd_load_npy("c_abi.npy", &loaded));
  OK(tnd_array_to_string(loaded, &text));
  CHECK(strcmp(text, "[[ 1.  2.  3.]\n [ 4.  5. -5.]]") == 0);
  CHECK(remove("c_abi.npy") == 0);
  FAILS(TND_FILE_ERROR, "c_abi.npy", tnd_load_npy("c_abi.npy", &loaded));
  FAILS(TND_BAD_INPUT, "path is null", tnd_load_npy(NULL, &loaded));
  OK(tnd_array_release(loaded));
  OK(tnd_array_release(a));
}

/* Gives its argument back if each call either read the right value or found the handle released. */
static void* read_until_released(void* handle) {
  const int64_t last = -1;
  double value = 6;
  int32_t status = TND_OK;
  while (status == TND_OK && value == 6) status = tnd_array_get(*(tnd_array*)handle, &last, 1, TND_FLOAT64, &value);
  return status == TND_BAD_HANDLE ? handle : NULL;
}

static void a_handle_may_be_released_while_others_use_it(void) {
  FAILS(TND_BAD_PARAMS, "no counter 'mine'", tnd_counter("mine", &(int64_t){0}));
  for (int round = 0; round < 300; ++round) {
    tnd_array a = counting(2, 3);
    pthread_t readers[3];
    for (int i = 0; i < 3; ++i) CHECK(pthread_create(&readers[i], NULL, read_until_released, &a) == 0);
    OK(tnd_array_release(a));
    const tnd_array in_its_place = counting(1, 1);
    for (int i = 0; i < 3; ++i) {
      void* result = NULL;
      CHECK(pthread_join(readers[i], &result) == 0 && result == &a);
    }
    OK(tnd_array_release(in_its_place));
  }
  /* The others' failures were their own. */
  CHECK(strstr(tnd_last_error(), "no counter 'mine'") != NULL);
}

static void a_reclaimer_is_asked_once_when_memory_runs_out(void) {
  const int64_t petabytes[] = {1, (int64_t)1 << 50, 1, FLOAT32_BITS, 1, 'c'};
  int calls = 0;
  tnd_array a = 0;
  OK(tnd_set_reclaimer(count_call, &calls));
  FAILS(TND_OUT_OF_MEMORY, "cannot allocate", tnd_array_create(petabytes, 6, &a));
  OK(tnd_set_reclaimer(NULL, NULL));
  FAILS(TND_OUT_OF_MEMORY, "cannot allocate", tnd_array_create(petabytes, 6, &a));
  CHECK(calls == 1);
}

static void keys_and_print_options(void) {
  const tnd_array a = counting(2, 3);
  tnd_array row = 0, refused = 0;
  const char* text = NULL;
  OK(tnd_array_index(a, "1, [2, 0]", NULL, 0, 0, &row));
  OK(tnd_array_index_put(a, "0, [1, 1]", NULL, 0, row, 1, 0));
  CHECK(element(a, 1) == 2 + 6 + 4);
  FAILS(TND_BAD_DATA_TYPE, "float64", tnd_array_index(a, "?", &row, 1, 0, &refused));
  FAILS(TND_BAD_INPUT, "null", tnd_array_index(a, NULL, NULL, 0, 0, &refused));
  FAILS(TND_BAD_PARAMS, "precision", tnd_set_print_options(-1, 1000, 3, 75, 0));
  OK(tnd_set_print_options(8, 1, 1, 75, 0));
  CHECK(tnd_array_to_string(a, &text) == TND_OK && strstr(text, "...") != NULL);
  OK(tnd_set_print_options(8, 1000, 3, 75, 0));
  OK(tnd_array_release(row));
  OK(tnd_array_release(a));
}

void test_arrays(void) {
  keys_and_print_options();
  a_reclaimer_is_asked_once_when_memory_runs_out();
  creating_takes_extents_type_and_order();
  a_bad_shape_info_is_refused();
  wrapped_memory_is_checked_and_released_once();
  released_and_invented_handles_give_a_status();
  elements_text_and_files();
  a_handle_may_be_released_while_others_use_it();
}

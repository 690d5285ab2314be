/* These run on the emulator, which has two devices. */
#include <pthread.h>
#include <string.h>

#include "checks.h"

static void* note_device(void* device) { return tnd_context_info(0, device, NULL) == TND_OK ? device : NULL; }

static void devices_are_described_and_chosen_by_thread(void) {
  int32_t value = 0;
  const char* name = NULL;
  int64_t free_bytes = 0;
  int64_t total_bytes = 0;
  pthread_t other;
  OK(tnd_device_count(&value));
  OK(tnd_device_info(1, &name, &free_bytes, &total_bytes));
  CHECK(value == 2 && strstr(name, "emulator") != NULL && free_bytes > 0 && free_bytes <= total_bytes);
  FAILS(TND_DEVICE_ERROR, "no CUDA device 2", tnd_device_info(2, NULL, NULL, NULL));
  OK(tnd_set_device(1));
  FAILS(TND_DEVICE_ERROR, "no CUDA device -2", tnd_set_device(-2));
  CHECK(note_device(&value) != NULL && value == 1);
  CHECK(pthread_create(&other, NULL, note_device, &value) == 0 && pthread_join(other, NULL) == 0 && value == -1);
  OK(tnd_set_device(-1));

  OK(tnd_set_threads(3));
  FAILS(TND_BAD_PARAMS, "not 0", tnd_set_threads(0));
  CHECK(tnd_get_threads(&value) == TND_OK && value == 3);
}

static void a_chain_on_a_context_moves_only_its_ends(void) {
  tnd_args args = {0};
  tnd_context again = 0;
  void* stream = NULL;
  OK(tnd_context_get(0, NULL, &args.context));
  OK(tnd_context_info(args.context, NULL, &stream));
  OK(tnd_context_get(0, stream, &again));
  CHECK(stream != NULL && again == args.context);
  FAILS(TND_BAD_PARAMS, "no streams", tnd_context_get(-1, stream, &again));

  tnd_array x = counting(2, 3);
  const tnd_array in[] = {x, x};
  const int64_t uploads = counter("uploads");
  const int64_t downloads = counter("downloads");
  OK(tnd_array_sync(x, args.context));
  CHECK(counter("uploads") == uploads + 1);
  for (int i = 0; i < 3; ++i) OK(tnd_op_execute(op_named("add"), in, 2, &x, 1, &args));
  OK(tnd_context_synchronize(args.context));
  CHECK(counter("downloads") == downloads && element(x, 5) == 48);
  CHECK(counter("uploads") == uploads + 1 && counter("downloads") == downloads + 1 && counter("host_fallbacks") == 0);
  OK(tnd_array_release(x));
}

static void streams_and_memory_have_their_calls(void) {
  tnd_context stream = 0;
  int32_t device = -1;
  int64_t before = 0;
  int64_t allocated = 0;
  int64_t peak = 0;
  OK(tnd_context_new_stream(0, &stream));
  OK(tnd_context_info(stream, &device, NULL));
  OK(tnd_device_release_cached(0));
  OK(tnd_device_reset_peak(0));
  OK(tnd_device_memory(0, &before, NULL, NULL));
  tnd_array x = counting(2, 3);
  OK(tnd_array_sync(x, stream));
  OK(tnd_device_synchronize(0));
  OK(tnd_device_release_cached(0));
  OK(tnd_device_memory(0, &allocated, &peak, NULL));
  CHECK(device == 0 && allocated == before && peak == before + 48);
  FAILS(TND_DEVICE_ERROR, "no CUDA device -1", tnd_context_new_stream(-1, &stream));
  OK(tnd_array_release(x));
}

static void mapped_memory_is_exposed_until_its_handle_goes(void) {
  const int64_t all[] = {1, 2, 1, FLOAT64_BITS, 1, 'c'};
  tnd_array x = counting(1, 2);
  tnd_array view = 0;
  void* memory = NULL;
  OK(tnd_array_view(x, all, 6, 0, &view));
  OK(tnd_array_map(view, 1, &memory));
  OK(tnd_set_device(0));
  double* data = memory;
  for (int root = 3; root < 6; ++root) {
    data[0] = root * root;
    OK(tnd_op_execute(op_named("sqrt"), &x, 1, &x, 1, NULL));
    CHECK(data[0] == root);
  }
  data[0] = 256;
  OK(tnd_array_release(view));
  const int64_t uploads = counter("uploads");
  for (int i = 0; i < 2; ++i) OK(tnd_op_execute(op_named("sqrt"), &x, 1, &x, 1, NULL));
  CHECK(counter("uploads") == uploads + 1 && element(x, 0) == 4);
  OK(tnd_set_device(-1));
  OK(tnd_array_release(x));
}

void test_devices(void) {
  devices_are_described_and_chosen_by_thread();
  a_chain_on_a_context_moves_only_its_ends();
  streams_and_memory_have_their_calls();
  mapped_memory_is_exposed_until_its_handle_goes();
}

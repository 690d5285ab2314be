/* A program's own memory. The device is the emulator, whose memory the host can touch. */
#include "checks.h"

static const int64_t kFour[] = {1, 4, 1, FLOAT64_BITS, 1, 'c'};
static const int64_t kHundred[] = {1, 100, 1, FLOAT64_BITS, 1, 'c'};

static void count_release(void* count) { ++*(int*)count; }

static void a_pair_moves_only_what_is_stale(double* on_device, const tnd_args* args) {
  static double host[100];
  tnd_array arena = 0;
  tnd_array x = 0;
  tnd_array other = 0;
  void* data = NULL;
  const int64_t* shape_info = NULL;
  int releases = 0;
  const int64_t uploaded = counter("uploaded_bytes");
  const int64_t downloaded = counter("downloaded_bytes");
  on_device[11] = 16;
  host[50] = -1;
  OK(tnd_array_wrap_pair(host, on_device, sizeof host, args->context, kHundred, 6, 0, TND_CURRENT_ON_DEVICE,
                         count_release, &releases, &arena));
  OK(tnd_array_view(arena, kFour, 6, 10, &x));
  OK(tnd_op_execute(op_named("sqrt"), &x, 1, &x, 1, args));

  OK(tnd_prepare_special_use(&x, 1, NULL, 0, args->context));
  OK(tnd_array_special_buffer(x, args->context, &data, &shape_info));
  OK(tnd_context_synchronize(args->context));
  CHECK(data == on_device + 10 && on_device[11] == 4 && shape_info[1] == 4);
  on_device[12] = 7;
  FAILS(TND_BAD_INPUT, "prepared no use", tnd_register_special_use(NULL, 0, &x, 1, args->context));
  OK(tnd_register_special_use(&x, 1, NULL, 0, args->context));

  OK(tnd_prepare_primary_use(&x, 1, NULL, 0));
  OK(tnd_array_primary_buffer(x, &data));
  CHECK(data == host + 10 && host[11] == 4 && host[12] == 7 && host[50] == -1);
  host[13] = 25;
  OK(tnd_register_primary_use(&x, 1, NULL, 0));
  OK(tnd_op_execute(op_named("sqrt"), &x, 1, &x, 1, args));
  OK(tnd_context_synchronize(args->context));
  CHECK(on_device[13] == 5 && counter("uploaded_bytes") == uploaded + 32 &&
        counter("downloaded_bytes") == downloaded + 32);

  FAILS(TND_BAD_INPUT, "until this thread has prepared", tnd_array_special_buffer(x, args->context, &data, NULL));
  FAILS(TND_BAD_INPUT, "prepared no use", tnd_register_primary_use(&x, 1, NULL, 0));
  FAILS(TND_DEVICE_ERROR, "not the CPU", tnd_prepare_special_use(&x, 1, NULL, 0, 0));
  FAILS(TND_BAD_INPUT, "overlaps that of another pair",
        tnd_array_wrap_pair(host + 96, NULL, 32, 0, kFour, 6, 0, 0, count_release, &releases, &other));
  OK(tnd_array_release(arena));
  CHECK(releases == 0);
  OK(tnd_array_release(x));
  FAILS(TND_BAD_PARAMS, "needs a device's context",
        tnd_array_wrap_pair(host, on_device, 32, 0, kFour, 6, 0, 0, NULL, NULL, &x));
  FAILS(TND_BAD_SHAPE, "does not fit",
        tnd_array_wrap_pair(host, NULL, 31, 0, kFour, 6, 0, 0, count_release, &releases, &x));
  OK(tnd_array_wrap_pair(host, NULL, 32, 0, kFour, 6, 0, 0, NULL, NULL, &x));
  OK(tnd_array_release(x));
  CHECK(releases == 1);
}

/* An allocator with one block. */
typedef struct {
  char* block;
  int64_t lent;
  int32_t device;
} lender;

static void* lend(void* user, int64_t bytes, int32_t device, void* stream) {
  lender* own = user;
  CHECK(device == own->device && (stream == NULL) == (device < 0));
  if (own->lent != 0 || bytes > 800) return NULL;
  own->lent = bytes;
  return own->block;
}

static void take_back(void* user, void* memory, int64_t bytes, int32_t device, void* stream) {
  lender* own = user;
  CHECK(memory == own->block && bytes == own->lent && device == own->device && (stream == NULL) == (device < 0));
  own->lent = 0;
}

static void arrays_take_their_memory_from_hooks(lender* own, const tnd_args* args) {
  int32_t (*const set)(const tnd_allocator*) = own->device < 0 ? tnd_set_host_allocator : tnd_set_device_allocator;
  const tnd_allocator hooks = {lend, take_back, own};
  tnd_array x = counting(10, 10);
  tnd_array y = 0;
  tnd_array z = 0;
  OK(tnd_array_sync(x, args->context));
  OK(set(&hooks));
  OK(tnd_op_execute(op_named("square"), &x, 1, &y, 1, args));
  OK(tnd_context_synchronize(args->context));
  CHECK(own->lent == 800 && ((double*)own->block)[99] == 10000);
  FAILS(TND_OUT_OF_MEMORY, "allocator has no 800 bytes", tnd_op_execute(op_named("square"), &x, 1, &z, 1, args));
  OK(set(NULL));
  OK(tnd_op_execute(op_named("sqrt"), &y, 1, &z, 1, args));
  CHECK(element(z, 99) == 100);
  OK(tnd_array_release(y));
  CHECK(own->lent == 0);

  y = 0;
  own->block += 8;
  OK(set(&hooks));
  FAILS(TND_BAD_INPUT, "not aligned", tnd_op_execute(op_named("square"), &x, 1, &y, 1, args));
  OK(tnd_array_release(x));
  OK(tnd_array_release(z));
  OK(set(NULL));
  CHECK(own->lent == 0);
}

static void immutable_memory_is_uploaded_once(const tnd_args* args) {
  static const double values[] = {1, 4, 9, 16};
  tnd_array x = 0;
  tnd_array z = 0;
  const int64_t uploads = counter("uploads");
  OK(tnd_array_wrap((void*)values, sizeof values, kFour, 6, 0, TND_IMMUTABLE, NULL, NULL, &x));
  for (int i = 0; i < 3; ++i) OK(tnd_op_execute(op_named("sqrt"), &x, 1, &z, 1, args));
  CHECK(element(z, 3) == 4 && counter("uploads") == uploads + 1);
  FAILS(TND_BAD_OUTPUT, "read-only", tnd_prepare_primary_use(&x, 1, NULL, 0));
  OK(tnd_array_release(x));
  OK(tnd_array_release(z));
}

/* The memory of a Tandem array stands in for the program's own, on the host and on the device. */
void test_memory(void) {
  const tnd_args on_cpu = {0};
  tnd_args args = {0};
  tnd_array source = counting(10, 11);
  void* on_host = NULL;
  void* on_device = NULL;
  OK(tnd_context_get(0, NULL, &args.context));
  OK(tnd_prepare_primary_use(NULL, 0, &source, 1));
  OK(tnd_prepare_special_use(NULL, 0, &source, 1, args.context));
  OK(tnd_array_primary_buffer(source, &on_host));
  OK(tnd_array_special_buffer(source, args.context, &on_device, NULL));
  OK(tnd_context_synchronize(args.context));
  /* The open uses keep the memory. */
  OK(tnd_array_release(source));

  a_pair_moves_only_what_is_stale(on_device, &args);
  arrays_take_their_memory_from_hooks(&(lender){on_host, 0, -1}, &on_cpu);
  arrays_take_their_memory_from_hooks(&(lender){on_device, 0, 0}, &args);
  immutable_memory_is_uploaded_once(&args);

  OK(tnd_register_special_use(NULL, 0, &source, 1, args.context));
  OK(tnd_register_primary_use(NULL, 0, &source, 1));
}

/* Tandem's C interface: plain C99, exported by libtandem.so. All calls are thread-safe. */
#ifndef TANDEM_C_H
#define TANDEM_C_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Functions may be added in a later version. Those that exist never change. */
#define TND_ABI_VERSION 1

/* A checked handle. 0 is none, and a released or invented one fails with TND_BAD_HANDLE. */
typedef uint64_t tnd_array;
/* Valid for the life of the process. */
typedef uint64_t tnd_op;
/* A device and a stream, valid for the life of the process. 0 is the thread's current one. */
typedef uint64_t tnd_context;
/* Valid until it is closed or the thread that opened it ends. Any thread may close it, and only that one use it. */
typedef uint64_t tnd_tape;
/* An open file of named arrays, valid until it is closed. */
typedef uint64_t tnd_archive;
/* Valid until it is closed. */
typedef uint64_t tnd_profile;
typedef uint64_t tnd_nan_check;
typedef uint64_t tnd_compiled;
/* Of DLPack 1.x, whose own header defines it. */
struct DLManagedTensorVersioned;

/* Status codes. Those below 100 are libnd4j's. */
enum {
  TND_OK = 0,
  TND_BAD_INPUT = 1,      /* an index, value or pointer that cannot be used */
  TND_BAD_SHAPE = 2,      /* extents that do not fit together or in their buffer */
  TND_BAD_RANK = 3,       /* too many or too few axes */
  TND_BAD_PARAMS = 4,     /* an argument with an invalid value, such as an axis */
  TND_BAD_OUTPUT = 5,     /* an output that has the wrong shape, is read-only or overlaps */
  TND_BAD_ARGUMENTS = 34, /* the wrong number of inputs, outputs or arguments; an unknown op */
  TND_KERNEL_FAILURE = 50,
  TND_BAD_DATA_TYPE = 100,
  TND_OUT_OF_MEMORY = 101,
  TND_FILE_ERROR = 102,
  TND_DEVICE_ERROR = 103,
  TND_BAD_HANDLE = 104,
  TND_NAN_RESULT = 105 /* an op made a NaN while a check was open */
};

/* Dtype codes, which for real types are libnd4j's. A complex number is its real part and then its imaginary part. */
enum {
  TND_BOOL = 1,
  TND_FLOAT16 = 3,
  TND_FLOAT32 = 5,
  TND_FLOAT64 = 6,
  TND_INT8 = 7,
  TND_INT16 = 8,
  TND_INT32 = 9,
  TND_INT64 = 10,
  TND_UINT8 = 11,
  TND_UINT16 = 12,
  TND_UINT32 = 13,
  TND_UINT64 = 14,
  TND_BFLOAT16 = 17,
  TND_COMPLEX64 = 30,
  TND_COMPLEX128 = 31
};

/* File formats. */
enum { TND_NPY = 1, TND_ND4J = 2, TND_NPZ = 3, TND_NPZ_DEFLATED = 4, TND_SAFETENSORS = 5 };

/* Flags of wrapped memory. */
enum {
  TND_READ_ONLY = 1,        /* Tandem may not write it */
  TND_IMMUTABLE = 2,        /* nobody will write it, so each part is copied to a device only once */
  TND_CURRENT_ON_DEVICE = 4 /* of a pair, the device's half holds the values */
};

/* The longest shapeInfo. */
enum { TND_MAX_SHAPE_INFO_WORDS = 68 };

/* The arguments of an op: its iArgs, tArgs, bArgs, dArgs and sArgs, and where it runs. */
typedef struct {
  const int64_t* i;
  const double* t;
  const uint8_t* b;
  const int32_t* d;
  const char* const* s;
  int32_t i_count, t_count, b_count, d_count, s_count;
  tnd_context context;
} tnd_args;

/* The kinds of a named argument, whose values are double, int64_t, uint8_t, int32_t and const char*, as in tnd_args. */
enum { TND_ARG_DOUBLE = 1, TND_ARG_INT = 2, TND_ARG_BOOL = 3, TND_ARG_DTYPE = 4, TND_ARG_STRING = 5 };

/* An argument by name. `count` is 1 unless the op takes a list. An integer may stand for a double or a bool. */
typedef struct {
  const char* name;
  int32_t kind;
  int32_t count;
  const void* values;
} tnd_named_arg;

int32_t tnd_abi_version(void);
/* The message of this thread's last failed call, valid until its next failure. It is never NULL. */
const char* tnd_last_error(void);
/* For a callback that fails: sets that message, and returns `status`. */
int32_t tnd_fail(int32_t status, const char* message);

/* Everything below returns 0, or a status code. A call that fails leaves its results as they were. */

/* Arrays. Release every handle that a call returns. */

/* A new dense array of zeros, with the extents, dtype and order of `shape_info`. */
int32_t tnd_array_create(const int64_t* shape_info, int32_t words, tnd_array* out);
/* Borrows `bytes` of host memory at `data`, aligned for the dtype; `offset` counts elements, and every addressed
   element must lie inside. `flags` is 0, TND_READ_ONLY or TND_IMMUTABLE. `release`, which may be NULL, is called with
   `user` by the thread that lets the last view go, and not if this call fails. */
int32_t tnd_array_wrap(void* data, int64_t bytes, const int64_t* shape_info, int32_t words, int64_t offset,
                       uint32_t flags, void (*release)(void*), void* user, tnd_array* out);
/* Another view of base's buffer, with the same dtype; `offset` counts elements from the buffer's start. */
int32_t tnd_array_view(tnd_array base, const int64_t* shape_info, int32_t words, int64_t offset, tnd_array* out);
/* Another handle of the same array. */
int32_t tnd_array_retain(tnd_array a, tnd_array* out);
/* The words are valid until the handle is released. */
int32_t tnd_array_shape_info(tnd_array a, const int64_t** shape_info, int32_t* words);
/* What a shapeInfo leaves out: the offset in elements, the size of the buffer, and the flags. Each may be NULL. */
int32_t tnd_array_storage(tnd_array a, int64_t* offset, int64_t* buffer_bytes, uint32_t* flags);
/* Makes the host copy current and points at element [0,...,0]. The memory is exposed, and the pointer valid, until the
   matching unmap or the release of the handle. It fails for an array that a tape of this thread follows. */
int32_t tnd_array_map(tnd_array a, int32_t will_write, void** data);
int32_t tnd_array_unmap(tnd_array a);
/* Reads or writes one element, as a value of `dtype`. One index counts elements in C order, and several are
   coordinates. Here and in tnd_array_read, a value that is out of an integer dtype's range is an error, and
   so is reading a complex number as a real one. */
int32_t tnd_array_get(tnd_array a, const int64_t* indices, int32_t count, int32_t dtype, void* value);
int32_t tnd_array_set(tnd_array a, const int64_t* indices, int32_t count, int32_t dtype, const void* value);
/* Copies all the elements, in C order and as `dtype`, to exactly `bytes` of the caller's memory. Unlike a map, it
   leaves other threads free to work on the rest of the buffer on a device. */
int32_t tnd_array_read(tnd_array a, int32_t dtype, void* data, int64_t bytes);
/* NumPy's indexing, by a key in Python's notation such as "1:3, ::-1, ?". Each ? stands for the next of the arrays,
   which hold integers or bools. The result is a view unless the key has an array or a list. */
int32_t tnd_array_index(tnd_array a, const char* key, const tnd_array* arrays, int32_t count, tnd_context context,
                        tnd_array* out);
/* Writes the values there, or with `accumulate` adds them, once for each time that an index occurs. */
int32_t tnd_array_index_put(tnd_array a, const char* key, const tnd_array* arrays, int32_t count, tnd_array values,
                            int32_t accumulate, tnd_context context);
/* NumPy's print options, for the whole process. Its defaults are 8, 1000, 3, 75 and 0. */
int32_t tnd_set_print_options(int64_t precision, int64_t threshold, int64_t edge_items, int64_t line_width,
                              int32_t suppress);
/* The text that NumPy would print, valid until this thread's next call of this function. */
int32_t tnd_array_to_string(tnd_array a, const char** text);
/* Brings the copy on the context's device up to date now, and not when it is next used there. */
int32_t tnd_array_sync(tnd_array a, tnd_context context);
/* Calls that other threads have under way keep the array until they return. */
int32_t tnd_array_release(tnd_array a);
/* Weak scalars, which take the other operand's dtype as a literal does in NumPy. */
int32_t tnd_scalar_int(int64_t value, tnd_array* out);
int32_t tnd_scalar_float(double value, tnd_array* out);
int32_t tnd_scalar_complex(double real, double imag, tnd_array* out);
/* A scalar stops being weak when it is written. */
int32_t tnd_array_is_weak(tnd_array a, int32_t* is_weak);

/* Your own memory and kernels */

/* As tnd_array_wrap, for `bytes` on the host and as many on the context's device, which Tandem keeps in step. Either
   may be NULL, and is then allocated on need. `flags` is 0 or TND_CURRENT_ON_DEVICE. Touch the memory only between the
   prepare and register calls below. In return only the stale bytes of the views in use are ever transferred. Two live
   pairs must not overlap, and nothing is copied when the last view goes. */
int32_t tnd_array_wrap_pair(void* host, void* device, int64_t bytes, tnd_context context, const int64_t* shape_info,
                            int32_t words, int64_t offset, uint32_t flags, void (*release)(void*), void* user,
                            tnd_array* out);
/* Put your own use of arrays' memory between a prepare and a register call with the same arguments, on one thread.
   Preparing brings the arrays up to date: on the host, or on the context's stream without waiting. Registering records
   that `writes` are now current there alone. */
int32_t tnd_prepare_primary_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                int32_t read_count);
int32_t tnd_register_primary_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                 int32_t read_count);
int32_t tnd_prepare_special_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                int32_t read_count, tnd_context context);
int32_t tnd_register_special_use(const tnd_array* writes, int32_t write_count, const tnd_array* reads,
                                 int32_t read_count, tnd_context context);
/* The address of element [0,...,0] of an array that this thread has prepared, valid until it is registered. On a
   device, `shape_info` may ask for a copy of the shapeInfo there. */
int32_t tnd_array_primary_buffer(tnd_array a, void** data);
int32_t tnd_array_special_buffer(tnd_array a, tnd_context context, void** data, const int64_t** shape_info);

/* Any thread may call these, and they must not call Tandem. For host memory `device` is -1 and `stream` is NULL. */
typedef struct {
  /* Returns memory aligned to 64 bytes, or to 256 on a device, where it must be ready for `stream`; or NULL. */
  void* (*allocate)(void* user, int64_t bytes, int32_t device, void* stream);
  /* On a device, work that is already queued on `stream` may still use the memory. */
  void (*release)(void* user, void* memory, int64_t bytes, int32_t device, void* stream);
  void* user;
} tnd_allocator;
/* From now on arrays of more than 64 bytes get their host memory from this, or all device memory comes from it. NULL
   brings back Tandem's own. Memory always goes back to the allocator that gave it. */
int32_t tnd_set_host_allocator(const tnd_allocator* allocator);
int32_t tnd_set_device_allocator(const tnd_allocator* allocator);

/* Ops */

/* Every op's declaration: [{"name": ..., "aliases": [...], "cuda": true, "gradient": true, ...}]. The text is valid
   for the life of the process. */
int32_t tnd_op_list(const char** json);
/* A plug-in's op is found before a built-in of the same name. "tandem.NAME" always means the built-in. */
int32_t tnd_op_find(const char* name, tnd_op* out);
/* -1 if the count depends on the call, when tnd_op_output_shapes tells it. */
int32_t tnd_op_output_count(tnd_op op, int32_t* count);
/* The shapeInfos of the outputs that a call would make, without running it. They are valid until this thread's next
   call of this function. */
int32_t tnd_op_output_shapes(tnd_op op, const tnd_array* inputs, int32_t input_count, const tnd_args* args,
                             const int64_t* const** shape_infos, int32_t* output_count);
/* An output slot that holds 0 is allocated and then belongs to the caller. `args` may be NULL. */
int32_t tnd_op_execute(tnd_op op, const tnd_array* inputs, int32_t input_count, tnd_array* outputs,
                       int32_t output_count, const tnd_args* args);
/* The same two with arguments by name, which follow any that `args` gives by position. A few arguments can be given
   only so, where libnd4j reads their position differently. */
int32_t tnd_op_output_shapes_named(tnd_op op, const tnd_array* inputs, int32_t input_count, const tnd_args* args,
                                   const tnd_named_arg* named, int32_t named_count, const int64_t* const** shape_infos,
                                   int32_t* output_count);
int32_t tnd_op_execute_named(tnd_op op, const tnd_array* inputs, int32_t input_count, tnd_array* outputs,
                             int32_t output_count, const tnd_args* args, const tnd_named_arg* named,
                             int32_t named_count);
/* Registers the ops of a shared library that was written with TND_PLUGIN: all of them, or none. */
int32_t tnd_load_plugin(const char* path);

/* One call of an op that is made of callbacks. Tandem releases all of its handles when the callback returns. */
typedef struct {
  const tnd_array* inputs;
  tnd_array* outputs;
  int32_t input_count, output_count;
  /* The caller's arguments by position, and where the call runs. */
  tnd_args args;
} tnd_call;

/* Each callback returns a status, may call Tandem, and runs on the thread that called the op. */
typedef struct {
  const char* name;
  int32_t input_count, output_count;
  /* Writes each output's shapeInfo, of which the strides are ignored. The inputs have no values yet. It may be NULL. */
  int32_t (*shape)(void* user, const tnd_call* call, int64_t (*shape_infos)[TND_MAX_SHAPE_INFO_WORDS]);
  /* With `shape`, it writes the outputs, which like the inputs may have any strides. Without, it puts a handle in each
     slot. */
  int32_t (*compute)(void* user, const tnd_call* call);
  /* Puts a handle in `input_gradients` for each input that is `needed`. If it is NULL, an op without `shape` is
     differentiated through the ops that it calls. */
  int32_t (*gradient)(void* user, const tnd_call* call, const tnd_array* output_gradients, const uint8_t* needed,
                      tnd_array* input_gradients);
  void* user;
} tnd_op_callbacks;
/* Registers an op for the life of the process. `out` may be NULL. */
int32_t tnd_op_register(const tnd_op_callbacks* callbacks, tnd_op* out);

/* Gradients. A tape records the ops that its thread runs on watched arrays, and on what comes of them. */

int32_t tnd_tape_open(tnd_tape* out);
/* The array's elements must not be written while the tape records. */
int32_t tnd_tape_watch(tnd_tape tape, tnd_array a);
/* Returns a new array for each watched source, and ends the recording. `seed` weights the target's elements, and may be
   0 if it has only one. */
int32_t tnd_tape_gradient(tnd_tape tape, tnd_array target, tnd_array seed, const tnd_array* sources, int32_t count,
                          tnd_context context, tnd_array* gradients);
int32_t tnd_tape_close(tnd_tape tape);
/* Between the two, the tapes that were open on this thread record nothing. Pauses nest. */
int32_t tnd_tape_pause(void);
int32_t tnd_tape_resume(void);

/* Computes an array of one element, and returns a status. Tandem releases the arguments, and the value that it is
   given. */
typedef int32_t (*tnd_function)(void* user, const tnd_array* arguments, int32_t count, tnd_array* value);
/* Calls the function on copies of `at`, under a tape of its own. For the gradients alone, `value` is NULL. */
int32_t tnd_value_and_grad(tnd_function function, void* user, const tnd_array* at, int32_t count, tnd_array* value,
                           tnd_array* gradients);

/* Compiled functions, and other transforms of functions. docs/compile.md has the rules. */

#define TND_MAX_RESULTS 1024
/* Puts a handle in each of the first slots of `results`, of which there are TND_MAX_RESULTS, and leaves the rest 0. It
   returns a status. Tandem releases the arguments and the results, and the function must release all else that it
   makes. */
typedef int32_t (*tnd_array_function)(void* user, const tnd_array* arguments, int32_t count, tnd_array* results);

/* Each of the calls that give results has room for `*result_count` of them, and sets that to how many there are. With
   TND_MAX_RESULTS there is always room for those of one function. They run on `context`. */
int32_t tnd_compile(tnd_array_function function, void* user, tnd_compiled* out);
/* An argument from tnd_scalar_float or tnd_scalar_int may change without a retrace. */
int32_t tnd_compiled_call(tnd_compiled compiled, const tnd_array* arguments, int32_t count, tnd_context context,
                          tnd_array* results, int32_t* result_count);
/* The text is valid until this thread's next call of this function. */
int32_t tnd_compiled_explain(tnd_compiled compiled, const char** text);
int32_t tnd_compiled_close(tnd_compiled compiled);

/* These are tandem::scan, vmap, jvp and jacobian. For a scan the first `carried` arrays are carried, and `length` may
   be -1 if there are others. For tnd_jvp the arrays are the point and then as many tangents, and the results are the
   function's and then their derivatives. */
int32_t tnd_scan(tnd_array_function body, void* user, const tnd_array* arrays, int32_t count, int32_t carried,
                 int64_t length, int32_t reverse, tnd_context context, tnd_array* results, int32_t* result_count);
int32_t tnd_vmap(tnd_array_function function, void* user, const tnd_array* arrays, int32_t count, tnd_context context,
                 tnd_array* results, int32_t* result_count);
int32_t tnd_jvp(tnd_array_function function, void* user, const tnd_array* arrays, int32_t count, tnd_context context,
                tnd_array* results, int32_t* result_count);
int32_t tnd_jacobian(tnd_array_function function, void* user, const tnd_array* arrays, int32_t count,
                     tnd_context context, tnd_array* results, int32_t* result_count);

/* For state of your own that a compiled function uses. Each calls its callback now, and inside a compiled function
   again at that point of each replay. `release`, unless it is NULL, gets `user` when that is no longer needed, on any
   thread. A step may write the arrays from `first_written` on, and gives no results. `next` writes a seed and a
   counter, and `draw` gets those for a random op. */
int32_t tnd_at_each_call(tnd_array_function step, void* user, void (*release)(void* user), const tnd_array* arrays,
                         int32_t count, int32_t first_written, tnd_context context);
int32_t tnd_draw_at_each_call(int32_t (*next)(void* user, int64_t* draw), void* user, void (*release)(void* user),
                              int64_t* draw);
/* Inside a compiled function, says that it has done what no replay would, so that it runs eagerly. */
int32_t tnd_forbid_replay(const char* reason);

/* Seeing what ran. Each of these watches the thread that opened it, and any thread may use it. */

/* The fields are those of tandem::Profile::Row. */
typedef struct {
  const char* op;
  int64_t calls;
  double seconds, device_seconds;
  int64_t bytes, launches, transfers, transferred_bytes, waits;
} tnd_profile_row;

int32_t tnd_profile_open(tnd_profile* out);
/* Ends the measuring, and keeps the results. */
int32_t tnd_profile_stop(tnd_profile profile);
/* The rows and the table are valid until this thread's next call of the same function. `peak_bytes` may be NULL. */
int32_t tnd_profile_rows(tnd_profile profile, const tnd_profile_row** rows, int32_t* count, int64_t* peak_bytes);
int32_t tnd_profile_to_string(tnd_profile profile, const char** text);
/* In Chrome's trace format. */
int32_t tnd_profile_save_trace(tnd_profile profile, const char* path);
int32_t tnd_profile_close(tnd_profile profile);
/* While one is open, an op or a gradient that makes a NaN fails with TND_NAN_RESULT. */
int32_t tnd_nan_check_open(tnd_nan_check* out);
int32_t tnd_nan_check_close(tnd_nan_check check);

/* Devices. -1 is the CPU. */

/* 0 where there is no CUDA back end, driver or card; asking for device 0 then says why. */
int32_t tnd_device_count(int32_t* count);
/* Each result may be NULL. The name is valid until this thread's next call of this function. */
int32_t tnd_device_info(int32_t device, const char** name, int64_t* free_bytes, int64_t* total_bytes);
/* Tandem's bytes on a device: in use now, at most since the peak was reset, and with what its pool keeps. Each result
   may be NULL. */
int32_t tnd_device_memory(int32_t device, int64_t* allocated, int64_t* peak, int64_t* reserved);
int32_t tnd_device_reset_peak(int32_t device);
/* Waits for the device, and gives back what the pool keeps and the copies of arrays that the host also holds. */
int32_t tnd_device_release_cached(int32_t device);
/* Waits for the work queued on all the device's streams. */
int32_t tnd_device_synchronize(int32_t device);
/* For this thread. */
int32_t tnd_set_device(int32_t device);
/* `stream` is a cudaStream_t that outlives the calls made on it, or NULL for Tandem's own stream on the device. */
int32_t tnd_context_get(int32_t device, void* stream, tnd_context* out);
/* Another of Tandem's streams on a device. There are 32, which are handed out in turn. */
int32_t tnd_context_new_stream(int32_t device, tnd_context* out);
/* Each result may be NULL. */
int32_t tnd_context_info(tnd_context context, int32_t* device, void** stream);
/* Waits for all the work queued on the context's stream. */
int32_t tnd_context_synchronize(tnd_context context);

/* The process */

int32_t tnd_set_threads(int32_t threads);
int32_t tnd_get_threads(int32_t* threads);
/* For this thread: when the memory for an array runs out, `reclaim` is called with `user`, and the allocation tried
   once more. It may release arrays, and must not run ops. NULL ends that. */
int32_t tnd_set_reclaimer(void (*reclaim)(void*), void* user);
/* "uploads", "downloads", "uploaded_bytes", "downloaded_bytes", "waits", "launches", "host_fallbacks",
   "live_buffers", "live_bytes" or "live_handles". */
int32_t tnd_counter(const char* name, int64_t* value);

/* Files. Those that are read are at `path`; or if that is NULL, they are the `bytes` at `data`. */

int32_t tnd_load_npy(const char* path, tnd_array* out);
int32_t tnd_save_npy(const char* path, tnd_array a);
/* TND_NPY or TND_ND4J. */
int32_t tnd_load(int32_t format, const char* path, const void* data, int64_t bytes, tnd_array* out);
/* Any format, to `path`, or if that is NULL to a new uint8 array in `contents`. TND_NPY and TND_ND4J take one array
   and no names. The metadata of TND_SAFETENSORS is keys and values in turn, and `metadata_count` counts both. */
int32_t tnd_save(int32_t format, const char* path, const char* const* names, const tnd_array* arrays, int32_t count,
                 const char* const* metadata, int32_t metadata_count, tnd_array* contents);
/* TND_NPZ, deflated or not; TND_SAFETENSORS; or TND_ND4J, for a DataSet or a DL4J model. It keeps a copy of `data`. */
int32_t tnd_archive_open(int32_t format, const char* path, const void* data, int64_t bytes, tnd_archive* out);
/* The texts are valid until the archive is closed. */
int32_t tnd_archive_names(tnd_archive archive, const char* const** names, int32_t* count);
int32_t tnd_archive_metadata(tnd_archive archive, const char* const** metadata, int32_t* count);
/* A `mapped` array is read-only. It lies on the file's own pages if it is mappable, and is otherwise a copy. */
int32_t tnd_archive_load(tnd_archive archive, const char* name, int32_t mapped, tnd_array* out);
/* An array is mappable in a safetensors file whose writer aligned it for its dtype. */
int32_t tnd_archive_is_mappable(tnd_archive archive, const char* name, int32_t* is_mappable);
/* Its arrays stay valid. */
int32_t tnd_archive_close(tnd_archive archive);

/* The fields are those of tandem::io::CsvOptions, and all zeros are its defaults. `header` is 1 for a file that has
   one, and -1 for a file that has none. */
typedef struct {
  const char* const* columns;
  int32_t column_count, dtype, header;
  char separator, decimal;
  int64_t skip_lines;
} tnd_csv_options;
/* Reads a table of numbers from a path, or else from `data`. `options` may be NULL. The columns' names are valid until
   this thread's next call of this function. */
int32_t tnd_load_csv(const char* path, const void* data, int64_t bytes, const tnd_csv_options* options,
                     tnd_array* values, const char* const** names, int32_t* name_count);
/* Writes a matrix or a vector to a path, or else returns the contents as a uint8 array. There may be no names. */
int32_t tnd_save_csv(const char* path, tnd_array values, const char* const* names, int32_t name_count,
                     tnd_array* contents);

/* DLPack. Nothing is copied, and the memory is exposed while it is shared. */

/* Shares the memory on the device of `consumer`, whose stream is made to wait for the work that is queued on it. */
int32_t tnd_to_dlpack(tnd_array a, tnd_context consumer, struct DLManagedTensorVersioned** out);
/* On a device the data must be ready for Tandem's own stream. The tensor's deleter is called when the last view is
   gone, and not if this call fails. */
int32_t tnd_from_dlpack(struct DLManagedTensorVersioned* tensor, tnd_array* out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif

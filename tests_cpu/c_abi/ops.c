#include <string.h>

#include "checks.h"

static void release_all(const tnd_array* arrays, int count) {
  for (int i = 0; i < count; ++i) OK(tnd_array_release(arrays[i]));
}

static void outputs_are_given_or_allocated_slot_by_slot(void) {
  const tnd_array in[] = {counting(2, 3), counting(1, 3), counting(2, 3)};
  tnd_array out[] = {in[2], 0};
  OK(tnd_op_execute(op_named("multiply_bp"), in, 3, out, 2, NULL));
  CHECK(out[0] == in[2] && element(out[0], 5) == 18 && element(out[1], 2) == 3 * 3 + 6 * 6);
  release_all(in, 3);
  release_all(&out[1], 1);
}

static void arguments_of_each_kind_arrive(void) {
  const tnd_array x = counting(2, 3);
  const int64_t axis = 1;
  const uint8_t keep = 200;
  const tnd_args sum = {.i = &axis, .i_count = 1, .b = &keep, .b_count = 1};
  const tnd_args powers = {.t = (double[]){0, 3},
                           .t_count = 2,
                           .i = (int64_t[]){4},
                           .i_count = 1,
                           .d = (int32_t[]){TND_INT32},
                           .d_count = 1};
  const char* text = NULL;
  tnd_array out[2] = {0};
  OK(tnd_op_execute(op_named("sum"), &x, 1, &out[0], 1, &sum));
  OK(tnd_array_to_string(out[0], &text));
  CHECK(strcmp(text, "[[ 6.]\n [15.]]") == 0);
  OK(tnd_op_execute(op_named("logspace"), NULL, 0, &out[1], 1, &powers));
  OK(tnd_array_to_string(out[1], &text));
  CHECK(strcmp(text, "[   1   10  100 1000]") == 0);
  release_all(out, 2);
  release_all(&x, 1);
}

static void complex_numbers_are_pairs(void) {
  tnd_array in[2] = {counting(1, 4), 0};
  tnd_array out[2] = {0};
  double parts[6] = {0};
  OK(tnd_op_execute(op_named("rfft"), in, 1, &out[0], 1, NULL));
  OK(tnd_array_release(in[0]));
  in[0] = out[0];
  OK(tnd_scalar_complex(0, 1, &in[1]));
  OK(tnd_op_execute(op_named("multiply"), in, 2, &out[1], 1, NULL));
  OK(tnd_array_read(out[1], TND_COMPLEX128, parts, sizeof parts));
  CHECK(parts[0] == 0 && parts[1] == 10 && parts[2] == -2 && parts[3] == -2);
  FAILS(TND_BAD_DATA_TYPE, "imaginary", tnd_array_read(out[1], TND_FLOAT64, parts, sizeof parts / 2));
  release_all(&in[1], 1);
  release_all(out, 2);
}

static void arguments_may_be_named(void) {
  const tnd_array x = counting(2, 3);
  const tnd_op op = op_named("top_k");
  const tnd_args k = {.i = (int64_t[]){1}, .i_count = 1};
  const tnd_named_arg named[] = {{"axis", TND_ARG_INT, 1, (int64_t[]){0}},
                                 {"largest", TND_ARG_BOOL, 1, (uint8_t[]){0}},
                                 {NULL, TND_ARG_INT, 1, (int64_t[]){0}},
                                 {"axis", 99, 1, (int64_t[]){0}},
                                 {"axis", TND_ARG_INT, 1, NULL}};
  const int64_t* const* shapes = NULL;
  int32_t count = 0;
  tnd_array out[2] = {0};
  OK(tnd_op_output_shapes_named(op, &x, 1, &k, named, 2, &shapes, &count));
  CHECK(count == 2 && shapes[0][1] == 1 && shapes[0][2] == 3);
  FAILS(TND_BAD_INPUT, "null", tnd_op_execute_named(op, &x, 1, out, 2, &k, named + 2, 1));
  FAILS(TND_BAD_ARGUMENTS, "99", tnd_op_execute_named(op, &x, 1, out, 2, &k, named + 3, 1));
  FAILS(TND_BAD_INPUT, "null", tnd_op_execute_named(op, &x, 1, out, 2, &k, named + 4, 1));
  FAILS(TND_BAD_ARGUMENTS, "by name",
        tnd_op_execute(op, &x, 1, out, 2, &(tnd_args){.i = (int64_t[]){1, 0}, .i_count = 2}));
  OK(tnd_op_execute_named(op, &x, 1, out, 2, &k, named, 2));
  CHECK(element(out[0], 2) == 3);
  release_all(out, 2);
  release_all(&x, 1);
}

static void weak_scalars_take_the_other_dtype(void) {
  const int64_t single[] = {1, 2, 1, FLOAT32_BITS, 1, 'c'};
  tnd_array all[5] = {0};
  OK(tnd_scalar_int(3, &all[0]));
  OK(tnd_array_create(single, 6, &all[1]));
  OK(tnd_op_execute(op_named("add"), &all[0], 2, &all[2], 1, NULL));
  OK(tnd_scalar_float(0.1, &all[3]));
  OK(tnd_op_execute(op_named("multiply"), &all[2], 2, &all[4], 1, NULL));
  CHECK(element(all[4], 1) == 3 * 0.1F);
  int32_t is_weak = -1;
  CHECK(tnd_array_is_weak(all[3], &is_weak) == TND_OK && is_weak == 1);
  CHECK(tnd_array_is_weak(all[4], &is_weak) == TND_OK && is_weak == 0);
  release_all(all, 5);
}

static void shapes_come_without_running_the_op(void) {
  /* The product would take 8 TB. */
  const int64_t column[] = {2, 1 << 20, 1, 0, 0, FLOAT64_BITS, 0, 'c'};
  const int64_t row[] = {1, 1 << 20, 0, FLOAT64_BITS, 0, 'c'};
  const tnd_array x = counting(2, 3);
  const int64_t* const* infos = NULL;
  int32_t count = 0;
  tnd_array in[2] = {0};
  OK(tnd_array_view(x, column, 8, 0, &in[0]));
  OK(tnd_array_view(x, row, 6, 0, &in[1]));
  OK(tnd_op_output_shapes(op_named("multiply"), in, 2, NULL, &infos, &count));
  CHECK(count == 1 && infos[0][0] == 2 && infos[0][1] == 1 << 20 && infos[0][2] == 1 << 20 &&
        infos[0][5] == FLOAT64_BITS);
  FAILS(TND_BAD_ARGUMENTS, "multiply: takes inputs",
        tnd_op_output_shapes(op_named("multiply"), in, 1, NULL, &infos, &count));

  tnd_array rows[2] = {0};
  OK(tnd_op_output_count(op_named("unstack"), &count));
  CHECK(count == -1);
  OK(tnd_op_output_shapes(op_named("unstack"), &x, 1, NULL, &infos, &count));
  CHECK(count == 2 && infos[1][0] == 1 && infos[1][1] == 3);
  FAILS(TND_BAD_ARGUMENTS, "has 2 outputs", tnd_op_execute(op_named("unstack"), &x, 1, rows, 1, NULL));
  OK(tnd_op_execute(op_named("unstack"), &x, 1, rows, 2, NULL));
  CHECK(element(rows[1], 0) == 4);
  release_all(rows, 2);
  release_all(in, 2);
  release_all(&x, 1);
}

static void a_refused_call_says_why_and_gives_nothing(void) {
  const tnd_op add = op_named("add");
  const tnd_array in[] = {counting(2, 3), counting(1, 4), 99};
  const tnd_array same[] = {in[0], in[0]};
  tnd_array out = 0;
  tnd_op op = 0;
  FAILS(TND_BAD_SHAPE, "add: x [2,3] and y [1,4] do not broadcast", tnd_op_execute(add, in, 2, &out, 1, NULL));
  FAILS(TND_BAD_HANDLE, "add: input 1 is 99", tnd_op_execute(add, in + 1, 2, &out, 1, NULL));
  FAILS(TND_BAD_HANDLE, "add: output 0 is 5", tnd_op_execute(add, same, 2, &(tnd_array){5}, 1, NULL));
  FAILS(TND_BAD_HANDLE, "of an op", tnd_op_execute(in[0], same, 2, &out, 1, NULL));
  FAILS(TND_BAD_HANDLE, "of an op", tnd_op_execute(add + 200, same, 2, &out, 1, NULL));
  FAILS(TND_BAD_HANDLE, "of a context", tnd_op_execute(add, same, 2, &out, 1, &(tnd_args){.context = add}));
  FAILS(TND_BAD_INPUT, "inputs is null", tnd_op_execute(add, NULL, 2, &out, 1, NULL));
  FAILS(TND_BAD_INPUT, "outputs is null", tnd_op_execute(add, same, 2, NULL, 1, NULL));
  FAILS(TND_BAD_INPUT, "iArgs is null", tnd_op_execute(add, same, 2, &out, 1, &(tnd_args){.i_count = 1}));
  FAILS(TND_BAD_ARGUMENTS, "tArgs is -1", tnd_op_execute(add, same, 2, &out, 1, &(tnd_args){.t_count = -1}));
  FAILS(TND_BAD_ARGUMENTS, "but got 0", tnd_op_execute(add, same, 2, &out, 0, NULL));
  FAILS(TND_BAD_DATA_TYPE,
        "cast: ", tnd_op_execute(op_named("cast"), in, 1, &out, 1, &(tnd_args){.d = (int32_t[]){-3}, .d_count = 1}));
  FAILS(TND_BAD_ARGUMENTS, "no op named 'ad'", tnd_op_find("ad", &op));
  CHECK(out == 0 && op == 0 && op_named("add") == add);
  release_all(in, 2);
}

static void a_plug_in_adds_all_of_its_ops_or_none(void) {
  const char* before = NULL;
  const char* after = NULL;
  tnd_op op = 0;
  OK(tnd_op_list(&before));
  FAILS(TND_FILE_ERROR, "missing.so", tnd_load_plugin("missing.so"));
  FAILS(TND_FILE_ERROR, "is not a plug-in", tnd_load_plugin(LIBRARIES "/libtandem.so"));
  FAILS(TND_FILE_ERROR, "another C++ standard library", tnd_load_plugin(LIBRARIES "/libtest_plugin_debug_mode.so"));
  FAILS(TND_BAD_ARGUMENTS, "'test_twice' is taken", tnd_load_plugin(LIBRARIES "/libtest_plugin_clashing.so"));
  CHECK(tnd_op_find("test_before_clash", &op) == TND_BAD_ARGUMENTS);
  const tnd_op built_in = op_named("asinh");
  OK(tnd_load_plugin(LIBRARIES "/libtest_plugin.so"));
  OK(tnd_load_plugin(LIBRARIES "/libtest_plugin.so"));
  CHECK(op_named("asinh") != built_in && op_named("tandem.asinh") == built_in);
  OK(tnd_op_list(&after));
  CHECK(strstr(before, "{\"name\":\"cast\",\"aliases\":[\"astype\"],\"cuda\":true,") != NULL &&
        strstr(before, "test_add") == NULL);
  CHECK(strstr(
            after,
            "\"test_add_length\",\"aliases\":[],\"cuda\":false,\"gradient\":false,\"doc\":\"Adds \\\"lengths\\\".\"") !=
        NULL);

  const tnd_array x = counting(1, 2);
  const char* texts[] = {"four", "", "throw an int", "run out of memory", NULL};
  tnd_array out = 0;
  op = op_named("test_add_length");
  FAILS(TND_KERNEL_FAILURE, "threw", tnd_op_execute(op, &x, 1, &out, 1, &(tnd_args){.s = texts + 2, .s_count = 1}));
  FAILS(TND_OUT_OF_MEMORY, "memory", tnd_op_execute(op, &x, 1, &out, 1, &(tnd_args){.s = texts + 3, .s_count = 1}));
  FAILS(TND_BAD_INPUT, "sArg is null", tnd_op_execute(op, &x, 1, &out, 1, &(tnd_args){.s = texts + 4, .s_count = 1}));
  OK(tnd_op_execute(op, &x, 1, &out, 1, &(tnd_args){.s = texts, .s_count = 2}));
  CHECK(element(out, 1) == 6);
  release_all(&out, 1);
  release_all(&x, 1);
}

void test_ops(void) {
  outputs_are_given_or_allocated_slot_by_slot();
  arguments_of_each_kind_arrive();
  arguments_may_be_named();
  complex_numbers_are_pairs();
  weak_scalars_take_the_other_dtype();
  shapes_come_without_running_the_op();
  a_refused_call_says_why_and_gives_nothing();
  a_plug_in_adds_all_of_its_ops_or_none();
}

/* Ops that are made of callbacks. */
#include <string.h>

#include "checks.h"

static int32_t like_input(void* user, const tnd_call* call, int64_t (*shape_infos)[TND_MAX_SHAPE_INFO_WORDS]) {
  const int64_t* info = NULL;
  int32_t words = 0;
  (void)user;
  if (call->args.t_count != 1) return tnd_fail(TND_BAD_ARGUMENTS, "it takes one factor");
  const int32_t status = tnd_array_shape_info(call->inputs[0], &info, &words);
  if (status == TND_OK) memcpy(shape_infos[0], info, words * sizeof *info);
  return status;
}

/* A kernel of the program's own, for dense [2,3] arrays. */
static int32_t scale(void* user, const tnd_call* call) {
  void* x = NULL;
  void* z = NULL;
  ++*(int*)user;
  OK(tnd_prepare_primary_use(call->outputs, 1, call->inputs, 1));
  OK(tnd_array_primary_buffer(call->inputs[0], &x));
  OK(tnd_array_primary_buffer(call->outputs[0], &z));
  for (int i = 0; i < 6; ++i) ((double*)z)[i] = call->args.t[0] * ((const double*)x)[i];
  return tnd_register_primary_use(call->outputs, 1, call->inputs, 1);
}

static int32_t scale_gradient(void* user, const tnd_call* call, const tnd_array* output_gradients,
                              const uint8_t* needed, tnd_array* input_gradients) {
  tnd_array operands[] = {output_gradients[0], 0};
  (void)user;
  CHECK(needed[0] && element(call->outputs[0], 1) == 2 * call->args.t[0]);
  OK(tnd_scalar_float(call->args.t[0], &operands[1]));
  OK(tnd_op_execute(op_named("multiply"), operands, 2, input_gradients, 1, NULL));
  return tnd_array_release(operands[1]);
}

/* Returns its input, and the input's square twice. With an iArg it then fails, and with two it leaves an output out. */
static int32_t powers(void* user, const tnd_call* call) {
  (void)user;
  call->outputs[0] = call->inputs[0];
  OK(tnd_op_execute(op_named("square"), call->inputs, 1, call->outputs + 1, 1, NULL));
  call->outputs[2] = call->args.i_count == 2 ? 0 : call->outputs[1];
  return call->args.i_count == 1 ? (int32_t)call->args.i[0] : TND_OK;
}

/* The gradient of the sum of an op's last output, at element 1. */
static double slope(tnd_op op, int32_t outputs, const tnd_args* args) {
  tnd_array x = counting(2, 3);
  tnd_array made[5] = {0};
  tnd_tape tape = 0;
  OK(tnd_tape_open(&tape));
  OK(tnd_tape_watch(tape, x));
  OK(tnd_op_execute(op, &x, 1, made, outputs, args));
  OK(tnd_scalar_int(1, &made[outputs]));
  OK(tnd_tape_gradient(tape, made[outputs - 1], made[outputs], &x, 1, args->context, &made[outputs + 1]));
  const double result = element(made[outputs + 1], 1);
  for (int i = 0; i < outputs + 2; ++i) OK(tnd_array_release(made[i]));
  OK(tnd_tape_close(tape));
  OK(tnd_array_release(x));
  return result;
}

static void a_kernel_writes_its_outputs_and_has_a_gradient(void) {
  static int calls = 0;
  const tnd_op_callbacks callbacks = {"c_scale", 1, 1, like_input, scale, scale_gradient, &calls};
  const double factor = 2.5;
  tnd_args args = {0};
  tnd_op op = 0;
  tnd_array x = counting(2, 3);
  const int64_t* const* shapes = NULL;
  int32_t count = 0;
  OK(tnd_op_register(&callbacks, &op));
  FAILS(TND_BAD_ARGUMENTS, "is taken", tnd_op_register(&callbacks, NULL));
  FAILS(TND_BAD_ARGUMENTS, "c_scale: its shape callback failed with status 34: it takes one factor",
        tnd_op_execute(op, &x, 1, &x, 1, &args));
  args.t = &factor;
  args.t_count = 1;
  OK(tnd_op_output_shapes(op, &x, 1, &args, &shapes, &count));
  CHECK(count == 1 && shapes[0][2] == 3 && calls == 0);
  OK(tnd_op_execute(op_named("c_scale"), &x, 1, &x, 1, &args));
  CHECK(element(x, 5) == 15 && slope(op, 1, &args) == 2.5);
  OK(tnd_context_get(0, NULL, &args.context));
  CHECK(slope(op, 1, &args) == 2.5 && calls == 3);
  OK(tnd_array_release(x));
}

static void a_composite_returns_handles_and_is_differentiated_through(void) {
  tnd_op_callbacks callbacks = {"c_powers", 1, 3, NULL, powers, NULL, NULL};
  const int64_t codes[] = {TND_BAD_PARAMS, 0};
  tnd_args args = {0};
  tnd_op op = 0;
  tnd_array x = counting(2, 3);
  tnd_array z[3] = {0};
  OK(tnd_op_register(&callbacks, &op));
  CHECK(slope(op, 3, &args) == 4);
  args.i = codes;
  args.i_count = 1;
  FAILS(TND_BAD_PARAMS, "c_powers: its callback failed with status 4", tnd_op_execute(op, &x, 1, z, 3, &args));
  CHECK(strstr(tnd_last_error(), "4:") == NULL);
  args.i_count = 2;
  FAILS(TND_BAD_HANDLE, "its callback's output 2", tnd_op_execute(op, &x, 1, z, 3, &args));
  callbacks.output_count = 0;
  FAILS(TND_BAD_ARGUMENTS, "not 1 and 0", tnd_op_register(&callbacks, NULL));
  callbacks.compute = NULL;
  FAILS(TND_BAD_INPUT, "compute is null", tnd_op_register(&callbacks, NULL));
  OK(tnd_array_release(x));
}

void test_callbacks(void) {
  a_kernel_writes_its_outputs_and_has_a_gradient();
  a_composite_returns_handles_and_is_differentiated_through();
}

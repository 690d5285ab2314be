#include <string.h>

#include "checks.h"

static void a_profile_keeps_its_results_once_it_is_stopped(void) {
  tnd_array x = counting(2, 3);
  tnd_profile profile = 0;
  const tnd_profile_row* rows = NULL;
  int32_t count = 0;
  int64_t peak = 0;
  const char* text = "";
  OK(tnd_profile_open(&profile));
  for (int i = 0; i < 3; ++i) {
    OK(tnd_op_execute(op_named("sqrt"), &x, 1, &x, 1, NULL));
    if (i == 1) OK(tnd_profile_stop(profile));
  }
  OK(tnd_profile_rows(profile, &rows, &count, &peak));
  OK(tnd_profile_to_string(profile, &text));
  CHECK(count == 1 && strcmp(rows[0].op, "sqrt") == 0 && rows[0].calls == 2 && rows[0].bytes == 192 && peak >= 48);
  CHECK(strstr(text, "192 B") != NULL);
  OK(tnd_profile_save_trace(profile, "/dev/null"));
  FAILS(TND_BAD_INPUT, "path is null", tnd_profile_save_trace(profile, NULL));
  FAILS(TND_BAD_HANDLE, "an open NaN check", tnd_nan_check_close(profile));
  OK(tnd_profile_close(profile));
  FAILS(TND_BAD_HANDLE, "an open profile", tnd_profile_stop(profile));
  OK(tnd_array_release(x));
}

static void a_check_stops_at_the_first_nan(void) {
  tnd_array x = counting(1, 2);
  tnd_array z = 0;
  tnd_nan_check open = 0;
  OK(tnd_nan_check_open(&open));
  FAILS(TND_NAN_RESULT, "asin: it made a NaN, at [0,1]", tnd_op_execute(op_named("asin"), &x, 1, &z, 1, NULL));
  CHECK(z == 0);
  OK(tnd_nan_check_close(open));
  OK(tnd_op_execute(op_named("asin"), &x, 1, &x, 1, NULL));
  OK(tnd_array_release(x));
}

void test_profiles(void) {
  a_profile_keeps_its_results_once_it_is_stopped();
  a_check_stops_at_the_first_nan();
}

/* What the C tests share. A failed check is printed and counted, and the program goes on. */
#ifndef CHECKS_H
#define CHECKS_H

#include <stddef.h>
#include <tandem/native/tandem_c.h>

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == TND_OK)
/* The call gives this status, and a message that contains the words. */
#define FAILS(status, words, call) CHECK(failed((call), (status), (words)))

#define FLOAT32_BITS 8192
#define FLOAT64_BITS 16384

void check(int holds, const char* what, const char* file, int line);
int failed(int32_t got, int32_t status, const char* words);

/* A new float64 matrix of 1, 2, 3 and so on. */
tnd_array counting(int64_t rows, int64_t columns);
double element(tnd_array array, int64_t index);
int64_t counter(const char* name);
tnd_op op_named(const char* name);

void test_arrays(void);
void test_ops(void);
void test_files(void);
void test_tapes(void);
void test_devices(void);
void test_callbacks(void);
void test_compile(void);
void test_memory(void);
void test_profiles(void);

#endif

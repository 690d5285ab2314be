/* Files in memory, archives and DLPack. */
#include <string.h>

#include "checks.h"

static tnd_archive saved_and_opened(int32_t format, tnd_array a, int32_t metadata_count) {
  const char* const names[] = {"größe", "b"};
  const char* const metadata[] = {"key", "value"};
  const tnd_array arrays[] = {a, a};
  tnd_array contents = 0;
  tnd_archive archive = 0;
  void* data = NULL;
  int64_t bytes = 0;
  OK(tnd_save(format, NULL, names, arrays, 2, metadata, metadata_count, &contents));
  OK(tnd_array_storage(contents, NULL, &bytes, NULL));
  OK(tnd_array_map(contents, 0, &data));
  CHECK(tnd_archive_open(format, NULL, data, bytes - 9, &archive) == TND_FILE_ERROR);
  OK(tnd_archive_open(format, NULL, data, bytes, &archive));
  OK(tnd_array_release(contents));
  return archive;
}

static void archives_keep_names_and_metadata(tnd_array a) {
  for (int32_t format = TND_NPZ; format <= TND_SAFETENSORS; ++format) {
    const int32_t metadata_count = format == TND_SAFETENSORS ? 2 : 0;
    const tnd_archive archive = saved_and_opened(format, a, metadata_count);
    const char* const* texts = NULL;
    int32_t count = 0;
    tnd_array mapped = 0;
    CHECK(tnd_archive_names(archive, &texts, &count) == TND_OK && count == 2 && strcmp(texts[0], "größe") == 0);
    CHECK(tnd_archive_metadata(archive, &texts, &count) == TND_OK && count == metadata_count);
    CHECK(count == 0 || strcmp(texts[1], "value") == 0);
    FAILS(TND_BAD_INPUT, "'c': there is no such array", tnd_archive_load(archive, "c", 0, &mapped));
    int32_t is_mappable = -1;
    CHECK(tnd_archive_is_mappable(archive, "b", &is_mappable) == TND_OK && is_mappable == (format == TND_SAFETENSORS));
    OK(tnd_archive_load(archive, "b", 1, &mapped));
    OK(tnd_archive_close(archive));
    FAILS(TND_BAD_HANDLE, "open archive", tnd_archive_close(archive));
    CHECK(element(mapped, 5) == 6);
    OK(tnd_array_release(mapped));
  }
}

static void nd4j_files_are_written_and_read(tnd_array a) {
  char data_set[256] = {1}; /* it has features alone */
  tnd_array contents = 0;
  tnd_array features = 0;
  tnd_archive archive = 0;
  int64_t bytes = 0;
  OK(tnd_save(TND_ND4J, NULL, NULL, &a, 1, NULL, 0, &contents));
  OK(tnd_array_storage(contents, NULL, &bytes, NULL));
  CHECK(bytes < (int64_t)sizeof data_set);
  OK(tnd_array_read(contents, TND_UINT8, data_set + 1, bytes));
  OK(tnd_archive_open(TND_ND4J, NULL, data_set, bytes + 1, &archive));
  OK(tnd_archive_load(archive, "features", 0, &features));
  CHECK(element(features, 5) == 6);
  OK(tnd_archive_close(archive));
  OK(tnd_array_release(features));
  OK(tnd_array_release(contents));
}

static void bad_calls_are_named(tnd_array a) {
  const char* const texts[] = {"key", "value"};
  tnd_array out = 0;
  FAILS(TND_BAD_PARAMS, "not 9", tnd_load(9, "x", NULL, 0, &out));
  FAILS(TND_BAD_INPUT, "data is null", tnd_load(TND_NPY, NULL, NULL, 5, &out));
  FAILS(TND_FILE_ERROR, "not an array that ND4J wrote", tnd_load(TND_ND4J, NULL, "hello", 5, &out));
  FAILS(TND_BAD_ARGUMENTS, "either a path or contents", tnd_save(TND_NPY, NULL, NULL, &a, 1, NULL, 0, NULL));
  FAILS(TND_BAD_ARGUMENTS, "one array", tnd_save(TND_NPY, NULL, NULL, NULL, 0, NULL, 0, &out));
  FAILS(TND_BAD_INPUT, "names is null", tnd_save(TND_NPZ, NULL, NULL, &a, 1, NULL, 0, &out));
  FAILS(TND_BAD_ARGUMENTS, "only safetensors", tnd_save(TND_NPZ, NULL, texts, &a, 1, texts, 2, &out));
  FAILS(TND_BAD_INPUT, "the tensor is null", tnd_from_dlpack(NULL, &out));
  CHECK(out == 0);
}

static void dlpack_shares_the_memory(tnd_array a) {
  struct DLManagedTensorVersioned* tensor = NULL;
  tnd_array shared = 0;
  const int64_t at = 1;
  const double value = 9;
  OK(tnd_to_dlpack(a, 0, &tensor));
  OK(tnd_from_dlpack(tensor, &shared));
  OK(tnd_array_set(a, &at, 1, TND_FLOAT64, &value));
  CHECK(element(shared, 1) == 9);
  OK(tnd_array_release(shared));
}

static void tables_keep_their_names(tnd_array a) {
  const char* const names[] = {"a", "größe", "c"};
  const tnd_csv_options options = {.columns = names + 1, .column_count = 1};
  const char* const* read = NULL;
  tnd_array contents = 0, column = 0;
  void* data = NULL;
  int64_t bytes = 0;
  int32_t count = 0;
  FAILS(TND_BAD_SHAPE, "2 names for 3 columns", tnd_save_csv(NULL, a, names, 2, &contents));
  OK(tnd_save_csv(NULL, a, names, 3, &contents));
  OK(tnd_array_storage(contents, NULL, &bytes, NULL));
  OK(tnd_array_map(contents, 0, &data));
  OK(tnd_load_csv(NULL, data, bytes, &options, &column, &read, &count));
  CHECK(count == 1 && strcmp(read[0], "größe") == 0 && element(column, 1) == 5);
  OK(tnd_array_release(column));
  FAILS(TND_FILE_ERROR, "line 2", tnd_load_csv(NULL, "1,2\n3", 5, NULL, &column, &read, &count));
  OK(tnd_array_release(contents));
}

void test_files(void) {
  const tnd_array a = counting(2, 3);
  archives_keep_names_and_metadata(a);
  tables_keep_their_names(a);
  nd4j_files_are_written_and_read(a);
  bad_calls_are_named(a);
  dlpack_shares_the_memory(a);
  OK(tnd_array_release(a));
}

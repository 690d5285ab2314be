# Turns each example in LANGUAGE (cpp, java or spark) of the Markdown files in PAGES into a test, and writes them to OUTPUT. An
# example ends with the comment "Prints:" and what it must print.
set(cppFence "cpp|c")
set(javaFence java)
set(sparkFence java)
set(cppStart [[
#include <gtest/gtest.h>
#include <tandem.h>
#include <tandem/native/tandem_c.h>
#include <tandem/nd4j/nd4j.h>
#include <tandem/ops/helper.h>
#include <iostream>
using namespace tandem;
]])
set(cppTest [[
TEST(Docs, @name@_@number@) {
testing::internal::CaptureStdout();
{
@example@}
EXPECT_EQ('\n' + testing::internal::GetCapturedStdout(), R"(@printed@)");
}
]])
set(javaStart [[
package org.tandemnd.tests;
import java.nio.*;
import java.nio.file.Path;
import org.tandemnd.*;
@SuppressWarnings("try")
final class DocsTest {
]])
set(javaTest [[
@org.junit.jupiter.api.Test void @name@_@number@() {
Checks.assertPrints("""@printed@""", () -> {
@example@});
}
]])
set(javaEnd "}\n")
set(sparkStart [[
package org.tandemnd.spark.tests;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;
import org.tandemnd.DataType;
import org.tandemnd.NDArray;
import org.tandemnd.Ops;
import org.tandemnd.Tape;
import org.tandemnd.spark.DistributedArray;
final class DocsTest {
]])
string(REPLACE Checks.assertPrints ExampleTest.assertPrints sparkTest "${javaTest}")
set(sparkEnd "${javaEnd}")

set(tests "${${LANGUAGE}Start}")
foreach(page IN LISTS PAGES)
  file(READ ${page} rest)
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER ${name} name)
  set(number 0)
  while(rest MATCHES "```(${${LANGUAGE}Fence})\n([^`]*)```(.*)")
    set(example "${CMAKE_MATCH_2}")
    set(rest "${CMAKE_MATCH_3}")
    math(EXPR number "${number} + 1")
    if(NOT example MATCHES "// Prints:(\n.*)")
      message(FATAL_ERROR "example ${number} of ${page} does not say what it prints")
    endif()
    string(REPLACE "\n// " "\n" printed "${CMAKE_MATCH_1}")
    string(CONFIGURE "${${LANGUAGE}Test}" test @ONLY)
    string(APPEND tests "${test}")
  endwhile()
endforeach()
file(WRITE ${OUTPUT} "${tests}${${LANGUAGE}End}")

cmake_minimum_required(VERSION 3.25)
project(Tandem VERSION 0.1.0 DESCRIPTION "N-dimensional arrays on the host and on CUDA devices" LANGUAGES CXX)

option(TANDEM_BUILD_CUDA "Build the CUDA back end, if nvcc is found" ON)
option(TANDEM_CUDA_COMMON_CARDS "Give the CUDA back end machine code for every common card, as packages need" OFF)
option(TANDEM_HOST_SIMD_ONLY "Build the CPU kernels only for the best instruction set of this processor" OFF)
option(TANDEM_BUILD_JAVA "Build tandem.jar, if a JDK is found" ${PROJECT_IS_TOP_LEVEL})
option(TANDEM_BUILD_PYTHON "Build the Python package, for Python_EXECUTABLE" OFF)
option(TANDEM_BUILD_EMULATOR "Build the CUDA emulator and Tandem::testing; the tests imply it" ${PROJECT_IS_TOP_LEVEL})
option(TANDEM_BUILD_TESTS "Build the tests and the accuracy sweep" OFF)
option(TANDEM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TANDEM_BUILD_BENCH "Build the benchmark's native half" OFF)
set(TANDEM_BUNDLED_OPENBLAS "" CACHE FILEPATH "The OpenBLAS that packages carry, in place of a recent one that is downloaded")
set(TANDEM_SPARK_HOME "" CACHE PATH "Build tandem-spark.jar against the Spark in this folder")
set(TANDEM_SANITIZE "" CACHE STRING "With Clang, thread or address; that includes undefined behaviour and the fuzzers")
option(TANDEM_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(TANDEM_SANITIZE)
  string(REPLACE address address,undefined sanitizers ${TANDEM_SANITIZE})
  add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -O1 -gline-tables-only -Wno-pass-failed)
  add_link_options(-fsanitize=${sanitizers})
endif()

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_library(TANDEM_ZIP zip REQUIRED)
find_path(TANDEM_ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(TANDEM_CSV csv REQUIRED)
find_path(TANDEM_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(TANDEM_SLEEF sleef REQUIRED)
find_path(TANDEM_SLEEF_INCLUDE_DIR sleef.h REQUIRED)
find_path(TANDEM_RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

include(cmake/Families.cmake)
include(cmake/Kernels.cmake)
include(cmake/Precompiled.cmake)
include(cmake/PublicHeaders.cmake)
include(cmake/SimdTargets.cmake)

# What all of the project's own code is compiled with. Contraction is off so that a formula has the same bits on every
# target.
add_library(tandem_options INTERFACE)
target_compile_options(tandem_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno
    $<$<BOOL:${TANDEM_WERROR}>:-Werror>>)
# Code that must not branch combines its conditions with & and |, and is written once for floats and integers.
target_compile_options(tandem_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-bitwise-instead-of-logical
  -Wno-bitwise-conditional-parentheses -Wno-tautological-overlap-compare -Wno-deprecated-declarations>)
# GCC would clear and copy a shapeInfo with string instructions, which take longer to start than memcpy does to finish.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(TANDEM_SMALL_CALL_OPTIONS -mstringop-strategy=libcall)
endif()
target_include_directories(tandem_options INTERFACE ${PROJECT_SOURCE_DIR} ${TANDEM_INCLUDE_DIR})
target_include_directories(tandem_options SYSTEM INTERFACE ${TANDEM_RANDOM123_INCLUDE_DIR})

file(GLOB sources CONFIGURE_DEPENDS
  array/*.cpp ops/*.cpp ops/calls/*.cpp ops/compiler/*.cpp ops/dispatch/*.cpp ops/helpers/*.cpp
  ops/helpers/cpu/*.cpp ops/launchers/*.cpp ops/schema/*.cpp ops/transforms/*.cpp blas/cpu/*.cpp io/*.cpp native/*.cpp)
# Declarations run once, and the ops that they build from other ops spend their time in those. The compiler runs once for
# a trace, a file's header is parsed once, and these launchers start long kernels. So they are optimised for size, which
# halves them.
file(GLOB cold CONFIGURE_DEPENDS ops/compiler/*.cpp ops/declarable/*.cpp ops/gradients/*.cpp ops/schema/registration.cpp
  ops/transforms/Profile*.cpp native/callbackOps.cpp native/files.cpp native/opList.cpp io/checkpoint.cpp io/files.cpp
  io/json.cpp io/NpyHeader.cpp io/safetensors.cpp io/trace.cpp ops/Optimizer.cpp native/compile.cpp
  ops/launchers/attention.cpp ops/launchers/channels.cpp ops/launchers/complexProducts.cpp ops/launchers/convolution.cpp
  ops/launchers/factorizations.cpp ops/launchers/pixels.cpp ops/launchers/signals.cpp)
list(FILTER cold EXCLUDE REGEX "/(Replay|Trace|TraceCache|Graph)[.]cpp$")
list(REMOVE_ITEM sources ${cold})
add_library(tandem_cold OBJECT ${cold})
target_compile_options(tandem_cold PRIVATE $<$<CONFIG:Release>:-Os> -fno-semantic-interposition -fno-plt
  ${TANDEM_SMALL_CALL_OPTIONS})
target_link_libraries(tandem_cold PRIVATE tandem_options Boost::headers nlohmann_json::nlohmann_json)
tandem_precompile_headers(tandem_cold)
add_library(tandem SHARED ${sources} $<TARGET_OBJECTS:tandem_cold>)
tandem_precompile_headers(tandem)
# With the precompiled header, GCC 12 reports false overflows inside nlohmann's strings.
set_source_files_properties(io/trace.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_library(Tandem::tandem ALIAS tandem)
# The number in the soname grows with each release that a program built for the one before could misread.
set_target_properties(tandem PROPERTIES SOVERSION 1)
target_compile_features(tandem PUBLIC cxx_std_20)
target_include_directories(tandem PUBLIC $<BUILD_INTERFACE:${TANDEM_INCLUDE_DIR}>)
target_compile_options(tandem PRIVATE -fno-semantic-interposition -fno-plt ${TANDEM_SMALL_CALL_OPTIONS})
# Dependencies that are shipped beside the library come first. The older kind of search path also serves theirs.
set_target_properties(tandem PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(tandem PRIVATE LINKER:-Bsymbolic-functions LINKER:--disable-new-dtags
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_libraries(tandem PRIVATE
  $<BUILD_INTERFACE:tandem_options> OpenMP::OpenMP_CXX Boost::headers nlohmann_json::nlohmann_json
  hwy::hwy_contrib ${TANDEM_SLEEF} ${TANDEM_ZIP} ${TANDEM_CSV} ${CMAKE_DL_LIBS})
target_include_directories(tandem SYSTEM PRIVATE ${TANDEM_ZIP_INCLUDE_DIR} ${TANDEM_CSV_INCLUDE_DIR})
if(TANDEM_SANITIZE STREQUAL address)
  target_compile_options(tandem PRIVATE -fsanitize=fuzzer-no-link)
  target_compile_options(tandem_cold PRIVATE -fsanitize=fuzzer-no-link)
  set_source_files_properties(array/hostMemory.cpp PROPERTIES COMPILE_DEFINITIONS TND_ADDRESS_SANITIZER)
endif()
tandem_add_simd_kernels(tandem)
# NVTX is only headers, which come with the CUDA Toolkit. It adds no dependency at run time.
find_path(TANDEM_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(TANDEM_NVTX_INCLUDE_DIR)
  set_source_files_properties(ops/transforms/Profile.cpp PROPERTIES COMPILE_DEFINITIONS TND_WITH_NVTX
    COMPILE_OPTIONS -idirafter${TANDEM_NVTX_INCLUDE_DIR})
endif()
include(cmake/Blas.cmake)
include(cmake/Dialect.cmake)

# A program that writes code or text from the op declarations.
add_library(tandem_signatures STATIC EXCLUDE_FROM_ALL tools/generators/signatures.cpp)
target_link_libraries(tandem_signatures PUBLIC tandem tandem_options Boost::headers)
function(tandem_add_generator target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE tandem_signatures)
endfunction()

tandem_add_generator(write_cpp_calls tools/generators/write_cpp_calls.cpp)
tandem_add_generator(op_reference tools/generators/op_reference.cpp)
if(NOT TANDEM_BUILD_TESTS)
  set_target_properties(write_cpp_calls op_reference PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_executable(result_bits EXCLUDE_FROM_ALL tools/result_bits.cpp)
target_link_libraries(result_bits PRIVATE tandem tandem_options)

include(cmake/Cuda.cmake)
if(TANDEM_BUILD_EMULATOR OR TANDEM_BUILD_TESTS)
  add_subdirectory(tests_cuda/emulator)
  add_subdirectory(tests_cpu/testing)
endif()
if(TANDEM_BUILD_TESTS)
  enable_testing()
endif()
if(TANDEM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TANDEM_BUILD_TESTS)
  add_subdirectory(tests_cpu)
  add_subdirectory(tests_cuda)
endif()
if(TANDEM_BUILD_JAVA)
  add_subdirectory(java)
endif()
if(TANDEM_SPARK_HOME)
  add_subdirectory(spark)
endif()
if(TANDEM_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(TANDEM_BUILD_BENCH)
  add_subdirectory(bench)
endif()
include(cmake/Install.cmake)

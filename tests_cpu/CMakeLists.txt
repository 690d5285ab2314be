find_package(GTest CONFIG REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

file(GLOB oracles CONFIGURE_DEPENDS support/*Oracle.cpp)
add_library(tandem_oracle STATIC ${oracles} support/samples.cpp)
target_link_libraries(tandem_oracle PUBLIC Tandem::tandem tandem_options GTest::gtest PRIVATE Boost::headers)

add_executable(sweep ${PROJECT_SOURCE_DIR}/tools/sweep.cpp)
target_link_libraries(sweep PRIVATE tandem_oracle OpenMP::OpenMP_CXX)

add_test(NAME TypedCalls.AreCurrent COMMAND write_cpp_calls ${PROJECT_SOURCE_DIR} --check)
add_test(NAME Docs.ExcerptsMatchTheSource
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/docExcerpts.cmake)
add_test(NAME Docs.TheOpReferenceIsCurrent
  COMMAND sh -c "\"$0\" | diff \"$1\" - || { echo 'Run ./dev generate.'; exit 1; }"
    $<TARGET_FILE:op_reference> ${PROJECT_SOURCE_DIR}/docs/op-reference.md)

# Test bodies are long and run once, so they are optimised lightly; their inner loops are in the support library.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp records/*.cpp)
list(FILTER support EXCLUDE REGEX "(Oracle|samples).cpp$")
add_library(tandem_test_support STATIC ${support})
file(GLOB records records/*.cpp support/*Cases.cpp support/*Check.cpp)
set_source_files_properties(${records} PROPERTIES COMPILE_OPTIONS -O1)
tandem_precompile_headers(tandem_test_support gtest/gtest.h filesystem random)
target_link_libraries(tandem_test_support PUBLIC tandem_oracle Tandem::testing)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
# The library does not export the reader of CPU quotas.
add_executable(tests_cpu ${tests} ${PROJECT_SOURCE_DIR}/ops/helpers/cpu/cpuQuota.cpp)
target_compile_options(tests_cpu PRIVATE -Og)
tandem_precompile_headers(tests_cpu gtest/gtest.h filesystem random)
target_link_libraries(tests_cpu PRIVATE tandem_test_support GTest::gtest_main Threads::Threads nlohmann_json::nlohmann_json)
add_dependencies(tests_cpu tandem_nd4j)
gtest_discover_tests(tests_cpu DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_test(NAME Products.WithBlas COMMAND tests_cpu --gtest_filter=*ExactProducts.*float*:Threads.*Multiply*)
set_tests_properties(Products.WithBlas PROPERTIES ENVIRONMENT TANDEM_MATMUL=blas)

# The C interface, from strict C99.
enable_language(C)
set(plugins test_plugin test_plugin_clashing test_plugin_debug_mode)
foreach(plugin IN LISTS plugins)
  add_library(${plugin} MODULE c_abi/plugin.cpp)
  target_link_libraries(${plugin} PRIVATE Tandem::tandem tandem_options)
endforeach()
target_compile_definitions(test_plugin_clashing PRIVATE CLASHING)
target_compile_definitions(test_plugin_debug_mode PRIVATE _GLIBCXX_DEBUG)
target_link_options(test_plugin PRIVATE LINKER:--gc-sections -s)
add_executable(c_abi c_abi/main.c c_abi/arrays.c c_abi/ops.c c_abi/devices.c c_abi/files.c c_abi/tapes.c
  c_abi/callbacks.c c_abi/compile.c c_abi/memory.c c_abi/profiles.c)
set_target_properties(c_abi PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_abi PRIVATE -Wall -Wextra -pedantic-errors $<$<BOOL:${TANDEM_WERROR}>:-Werror>)
target_compile_definitions(c_abi PRIVATE LIBRARIES="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
target_link_libraries(c_abi PRIVATE Tandem::tandem Threads::Threads)
if(TANDEM_SANITIZE)
  # The library needs the C++ half of the sanitizer's runtime.
  set_target_properties(c_abi PROPERTIES LINKER_LANGUAGE CXX)
endif()
add_dependencies(c_abi ${plugins} tandem_cuda_emulator)
add_test(NAME C.OnTheCpuAndTheEmulator COMMAND c_abi)
set_tests_properties(C.OnTheCpuAndTheEmulator PROPERTIES
  ENVIRONMENT "TANDEM_DEVICE=cpu;TANDEM_CUDA_BACKEND=$<TARGET_FILE:tandem_cuda_emulator>")

# It has a malloc of its own, as a sanitizer does.
if(NOT TANDEM_SANITIZE)
  add_executable(memory_checks memory_checks.cpp)
  target_link_libraries(memory_checks PRIVATE tandem_test_support GTest::gtest_main)
  gtest_discover_tests(memory_checks DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER -MemoryWithBlas.*)
  add_test(NAME Memory.WithBlas COMMAND memory_checks --gtest_filter=MemoryWithBlas.*)
  set_tests_properties(Memory.WithBlas PROPERTIES ENVIRONMENT TANDEM_MATMUL=blas)
endif()

function(tandem_has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(TANDEM_PYTHON_WITH_NUMPY python3 VALIDATOR tandem_has_numpy REQUIRED)
add_executable(npy_copy npy_copy.cpp)
target_link_libraries(npy_copy PRIVATE Tandem::tandem tandem_options)
add_test(NAME Npy.AgreesWithNumPy
  COMMAND ${TANDEM_PYTHON_WITH_NUMPY} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_files.py $<TARGET_FILE:npy_copy>)
if(TANDEM_BUILD_EXAMPLES)
  add_test(NAME Pca.AgreesWithNumPy
    COMMAND ${TANDEM_PYTHON_WITH_NUMPY} ${CMAKE_CURRENT_SOURCE_DIR}/numpy_pca.py $<TARGET_FILE:pca>)
  add_test(NAME Classifier.Learns COMMAND classifier)
  set_tests_properties(Classifier.Learns PROPERTIES PASS_REGULAR_EXPRESSION "new points: (0.9[5-9]|1)")
endif()

# NVTX loads this in place of a profiler's library.
if(TANDEM_NVTX_INCLUDE_DIR)
  add_library(nvtx_listener MODULE nvtxListener.cpp)
  target_include_directories(nvtx_listener SYSTEM PRIVATE ${TANDEM_NVTX_INCLUDE_DIR})
  target_link_libraries(nvtx_listener PRIVATE tandem_options)
  add_test(NAME Profile.EmitsNvtxRanges COMMAND tests_cpu --gtest_filter=Profile.SavesATrace*)
  set_tests_properties(Profile.EmitsNvtxRanges PROPERTIES PASS_REGULAR_EXPRESSION "<trace<reduce_sum>>"
    ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:nvtx_listener>)
else()
  add_test(NAME Profile.EmitsNvtxRanges COMMAND false)
  set_tests_properties(Profile.EmitsNvtxRanges PROPERTIES DISABLED TRUE)
endif()

add_subdirectory(fuzz)

foreach(way IN ITEMS install archive examples exports)
  add_test(NAME Installed.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed/check.sh ${way} ${PROJECT_BINARY_DIR})
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT docs_test.cpp VERBATIM DEPENDS docExamples.cmake ${pages}
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DLANGUAGE=cpp -DOUTPUT=docs_test.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/docExamples.cmake)
add_executable(docs_test docs_test.cpp)
set_target_properties(docs_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(docs_test PRIVATE Tandem::tandem GTest::gtest_main)
gtest_discover_tests(docs_test DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Ops that are built as a user's are. Each program is built for the emulator, and with nvcc for `./dev gpu-bundle`.
function(tandem_add_user_ops suffix)
  add_executable(user_ops${suffix} user_ops_test.cpp declarations.cpp)
  tandem_add_kernels(user_ops${suffix} ${ARGN} formulas.h ranges.cpp rowSums.cu libnd4jStyle.cu)
  target_link_libraries(user_ops${suffix} PRIVATE Tandem::testing tandem_options GTest::gmock GTest::gtest_main)
  add_executable(cuda_idioms${suffix})
  tandem_add_kernels(cuda_idioms${suffix} ${ARGN} idioms.cu)
  target_link_libraries(cuda_idioms${suffix} PRIVATE tandem_options)
endfunction()
set_source_files_properties(user_ops_test.cpp declarations.cpp faults_test.cpp PROPERTIES COMPILE_OPTIONS -O1)

tandem_add_user_ops(_emulated EMULATED)
target_sources(user_ops_emulated PRIVATE faults_test.cpp)
tandem_add_kernels(user_ops_emulated EMULATED faults.cu)
gtest_discover_tests(user_ops_emulated DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_test(NAME Emulator.RunsOrdinaryCudaCode COMMAND cuda_idioms_emulated)
add_test(NAME Emulator.NamesWhatItLacks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/lacks.sh $<TARGET_FILE:Tandem::translator>
  ${CMAKE_CXX_COMPILER} -std=c++20 -I${PROJECT_SOURCE_DIR}/tests_cuda/emulator/include -I${PROJECT_BINARY_DIR}/emulator_lacks)

if(TANDEM_HAS_CUDA)
  tandem_add_user_ops("")
  # This holds TND_INDEX2COORDS to having no stack frame.
  target_compile_options(user_ops PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills,--warn-on-local-memory-usage>)
endif()

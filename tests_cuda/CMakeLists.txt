find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(tests_cuda main.cpp ${tests})
target_compile_options(tests_cuda PRIVATE -Og)
tandem_precompile_headers(tests_cuda gtest/gtest.h filesystem random)
target_link_libraries(tests_cuda PRIVATE tandem_test_support ${CMAKE_DL_LIBS})
gtest_discover_tests(tests_cuda DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_PREFIX cuda. TEST_FILTER -Fused.*)

add_library(test_kernels_emulated MODULE)
tandem_add_kernels(test_kernels_emulated EMULATED kernels.cu)
target_link_libraries(test_kernels_emulated PRIVATE tandem_options)
add_dependencies(tests_cuda test_kernels_emulated)
if(TANDEM_HAS_CUDA)
  add_library(test_kernels MODULE kernels.cu)
  target_link_libraries(test_kernels PRIVATE tandem tandem_options)
  add_dependencies(tests_cuda test_kernels tandem_cuda)
endif()

if(TANDEM_HAS_CUDA)
  find_path(TANDEM_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()
if(TANDEM_CUDNN_INCLUDE_DIR)
  add_test(NAME Cudnn.HasTheConstantsThatWeUse COMMAND ${CMAKE_CUDA_COMPILER} -I${TANDEM_CUDNN_INCLUDE_DIR}
    -I${PROJECT_SOURCE_DIR} --ptx -o cudnn_constants.ptx ${CMAKE_CURRENT_SOURCE_DIR}/cudnn_constants.cu)
else()
  add_test(NAME Cudnn.HasTheConstantsThatWeUse COMMAND false)
  set_tests_properties(Cudnn.HasTheConstantsThatWeUse PROPERTIES DISABLED TRUE)
endif()

add_subdirectory(user_ops)

add_executable(use_device use_device.cpp)
target_link_libraries(use_device PRIVATE tandem tandem_options)

# Runs a program with these variables, and checks what it prints.
function(tandem_add_run name program expected)
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}" ENVIRONMENT "${ARGN}")
endfunction()
set(emulator TANDEM_CUDA_BACKEND=$<TARGET_FILE:tandem_cuda_emulator>)
tandem_add_run(Device.ABadNameIsAnError use_device "must be cpu, cuda or cuda:N, not 'gpu'" TANDEM_DEVICE=gpu)
tandem_add_run(Device.AMissingBackEndIsNamed use_device "CUDA is unavailable.*/missing.so"
  TANDEM_DEVICE=cuda TANDEM_CUDA_BACKEND=/missing.so)
# A copy of the library that has no back end beside it.
set(alone ${CMAKE_CURRENT_BINARY_DIR}/without_back_end)
add_custom_command(OUTPUT ${alone}/libtandem.so DEPENDS tandem COMMAND ${CMAKE_COMMAND} -E make_directory ${alone}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:tandem> ${alone}/libtandem.so)
add_custom_target(library_without_back_end ALL DEPENDS ${alone}/libtandem.so)
tandem_add_run(Device.ABuildWithoutNvccSaysHowToGetCuda use_device "built without its CUDA back end.*nvcc on PATH"
  TANDEM_DEVICE=cuda TANDEM_CUDA_BACKEND= LD_PRELOAD=${alone}/libtandem.so)
if(TANDEM_HAS_CUDA)
  tandem_add_run(Device.AMissingDriverOrCardIsNamed use_device "no NVIDIA driver|cannot find a CUDA device"
    TANDEM_DEVICE=cuda TANDEM_CUDA_BACKEND= CUDA_VISIBLE_DEVICES=-1)
endif()
if(TANDEM_BUILD_EXAMPLES)
  tandem_add_run(KMeans.OnTheEmulator kmeans "differ from the CPU's: 0" TANDEM_DEVICE=cuda ${emulator})
endif()

# The formulas need nothing but platform.h and a few standard headers, so that NVRTC can compile them at run time.
if(TANDEM_HAS_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(TARGET CUDA::nvrtc)
  add_executable(formulas_under_nvrtc formulas_under_nvrtc.cpp)
  target_link_libraries(formulas_under_nvrtc PRIVATE tandem_options CUDA::nvrtc)
  target_include_directories(formulas_under_nvrtc PRIVATE ${PROJECT_SOURCE_DIR})
  add_test(NAME Formulas.CompileUnderNvrtc COMMAND formulas_under_nvrtc ${PROJECT_SOURCE_DIR}
    ${PROJECT_BINARY_DIR}/include)
else()
  add_test(NAME Formulas.CompileUnderNvrtc COMMAND false)
  set_tests_properties(Formulas.CompileUnderNvrtc PROPERTIES DISABLED TRUE)
endif()

# The emulator builds each generated kernel with the host's compiler, and where there is NVRTC, that compiles it too.
set(compilers TANDEM_EMULATOR_CXX=${CMAKE_CXX_COMPILER} TANDEM_CACHE_DIR=)
if(TARGET CUDA::nvrtc)
  list(APPEND compilers TANDEM_EMULATOR_NVRTC=$<TARGET_FILE:CUDA::nvrtc>)
  add_test(NAME cuda.KernelCache COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernelCache.sh $<TARGET_FILE:tests_cuda>)
  set_tests_properties(cuda.KernelCache PROPERTIES ENVIRONMENT "${compilers}")
endif()
add_test(NAME cuda.Fused COMMAND tests_cuda --gtest_filter=Fused.*)
set_tests_properties(cuda.Fused PROPERTIES ENVIRONMENT "${compilers}")

# The gates: what the device's work costs, and what its code needs.
if(TANDEM_BUILD_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  function(tandem_add_gate name script)
    add_test(NAME Gates.${name} COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/gates/${script} ${ARGN})
    set_tests_properties(Gates.${name} PROPERTIES SKIP_RETURN_CODE 77
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TANDEM_DEVICE=cpu;${emulator}")
  endfunction()
  tandem_add_gate(LaunchesAllocationsWaitsAndTransfers costs.py counts)
  tandem_add_gate(PassesAndSectors costs.py traffic)
  if(TANDEM_HAS_CUDA)
    tandem_add_gate(RegistersStackAndFp64 device_code.py $<TARGET_FILE:tandem_cuda>)
  endif()
endif()

add_library(bench_tandem MODULE tandem.cpp)
target_link_libraries(bench_tandem PRIVATE Tandem::tandem tandem_options)

add_library(bench_user_ops MODULE userOps.cpp)
tandem_add_kernels(bench_user_ops userFormulas.h ${PROJECT_SOURCE_DIR}/examples/user_op/formulas.h)
target_link_libraries(bench_user_ops PRIVATE tandem_options)

find_package(Eigen3 CONFIG REQUIRED)
add_library(bench_peers MODULE eigen.cpp bandwidth.cpp)
# GCC 12 warns of its own AVX-512 intrinsics where Eigen uses them.
set_source_files_properties(eigen.cpp bandwidth.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-Wno-uninitialized;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
set_source_files_properties(bandwidth.cpp PROPERTIES COMPILE_DEFINITIONS HWY_COMPILE_ONLY_STATIC)
target_link_libraries(bench_peers PRIVATE tandem_options Eigen3::Eigen hwy::hwy OpenMP::OpenMP_CXX)

# The folder of an installed PyTorch, whose C++ library is the peer for small calls.
set(TANDEM_TORCH_DIR "" CACHE PATH "site-packages/torch")
if(TANDEM_TORCH_DIR)
  add_library(bench_torch MODULE libtorch.cpp)
  target_include_directories(bench_torch SYSTEM PRIVATE ${TANDEM_TORCH_DIR}/include)
  target_link_directories(bench_torch PRIVATE ${TANDEM_TORCH_DIR}/lib)
  target_link_libraries(bench_torch PRIVATE tandem_options torch_cpu c10)
endif()

if(TARGET tandem_jar)
  tandem_add_java_classes(java_bench SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/JavaCalls.java)
endif()

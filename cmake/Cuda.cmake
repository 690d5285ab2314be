# The CUDA back end, libtandem_cuda.so. Without nvcc it is left out, and TANDEM_HAS_CUDA is false.
file(GLOB TANDEM_CUDA_SOURCES CONFIGURE_DEPENDS array/cuda/*.cu blas/cuda/*.cu ops/helpers/cuda/*.cu)
list(APPEND TANDEM_CUDA_SOURCES ${TANDEM_CUDA_FAMILIES})

# The back end carries the formulas' headers, from which it compiles fused kernels at run time.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ops/math/*.h ops/math/formulas/*.h)
list(APPEND embedded include/array/DataType.h include/array/float16.h include/array/platform.h)
set(TANDEM_EMBEDDED_DIR ${PROJECT_BINARY_DIR}/embedded)
add_custom_command(OUTPUT ${TANDEM_EMBEDDED_DIR}/embeddedHeaders.inc VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${embedded} cmake/embedHeaders.cmake
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${embedded}" -DOUTPUT=${TANDEM_EMBEDDED_DIR}/embeddedHeaders.inc
    -P cmake/embedHeaders.cmake)
add_custom_target(tandem_embedded_headers DEPENDS ${TANDEM_EMBEDDED_DIR}/embeddedHeaders.inc)

set(TANDEM_HAS_CUDA FALSE)
find_program(TANDEM_NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(NOT TANDEM_BUILD_CUDA OR NOT (CMAKE_CUDA_COMPILER OR TANDEM_NVCC))
  return()
endif()
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${TANDEM_NVCC})
endif()
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE version)
if(NOT version MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
  message(WARNING "Tandem's CUDA back end needs CUDA 12 or newer, so it is left out")
  return()
endif()

# The local cards; or with none, Hopper's code and PTX that any card from Turing on can compile.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  list(REMOVE_DUPLICATES cards)
  list(TRANSFORM cards REPLACE "\\." "")
  if(NOT cards OR NOT cards MATCHES "^[0-9]")
    set(cards 90-real 75-virtual)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
set(TANDEM_HAS_CUDA TRUE)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

# The standard is given as a flag, as CMake knows C++20 for nvcc only from 3.25.2.
target_compile_options(tandem_options INTERFACE
  $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -fmad=false -Xcompiler=-Wall,-ffp-contract=off -Xfatbin=-compress-all
    $<$<BOOL:${TANDEM_WERROR}>:-Werror=all-warnings>>)

add_library(tandem_cuda MODULE ${TANDEM_CUDA_SOURCES})
target_link_libraries(tandem_cuda PRIVATE tandem tandem_options ${CMAKE_DL_LIBS})
add_dependencies(tandem_cuda tandem_embedded_headers)
set_source_files_properties(ops/helpers/cuda/nvrtc.cu PROPERTIES INCLUDE_DIRECTORIES ${TANDEM_EMBEDDED_DIR})
# It saves a quarter of the device code. Every driver for CUDA 13 reads it, but not every one for CUDA 12.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(tandem_cuda PRIVATE --compress-mode=size)
endif()
if(TANDEM_CUDA_COMMON_CARDS)
  # Machine code also runs on later cards of the same major version, as that for 8.6 does on 8.9.
  set(cards 75-real 80-real 86-real)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
    list(APPEND cards 90)
  else()
    list(APPEND cards 90-real 100-real 120)
  endif()
  set_target_properties(tandem_cuda PROPERTIES CUDA_ARCHITECTURES "${cards}")
endif()
# ptxas warns of any kernel of ours that spills or keeps an array in local memory. CUDA's libm and CUB do both. The
# incomplete functions and Riemann's take thousands of instructions for an element, so they call subroutines with a stack.
set(ours ${TANDEM_CUDA_SOURCES})
list(FILTER ours EXCLUDE REGEX "/(Libm|ComplexFunctions|cub|Incomplete|IncompleteByParameters|Riemann)[.]cu$")
set_source_files_properties(${ours} PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)

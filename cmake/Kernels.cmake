# tandem_add_kernels(<target> [EMULATED] <files>...)
#
# Builds the kernels of your own ops into a target, and links it to Tandem. A file is one of:
#
#   a header  formulas, which are compiled for each instruction set and for the device
#   .cu       CUDA code, which is left out if there is no device code
#   .cpp      code for both back ends, which is compiled as CUDA if there is device code
#
# With EMULATED, the device code is for Tandem's emulator, and needs no nvcc. Otherwise there is device code if the
# project has enabled the language CUDA. Where there is any, the target's sources see the macro TND_WITH_CUDA.
#
# The global properties TANDEM_SIMD_TARGETS, TANDEM_ENGINE_INCLUDES and TANDEM_HIGHWAY_INCLUDES describe the library.
include_guard(GLOBAL)
# The functions keep these policies, whatever version the user's project asks for.
cmake_policy(VERSION 3.25)

# Makes an object library of CPU kernels for one instruction set.
function(tandem_add_simd_objects objects isa)
  set(flags_scalar -DTND_SCALAR_TARGET)
  set(flags_avx2 -march=haswell -maes -mtune=skylake)
  set(flags_avx512 -march=skylake-avx512 -mprefer-vector-width=512)
  # Highway marks its NEON functions as needing this extension, though none that we call has its instructions.
  set(flags_neon -march=armv8-a+crypto)
  # GCC emits each chain of dependent operations in one piece unless it schedules before it allocates registers, and the
  # special functions then run a third slower. It also rebuilds vector constants inside loops, where a load is cheaper.
  set(gcc -fschedule-insns -fsched-pressure --param=sched-pressure-algorithm=2)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND gcc -mtune-ctrl=^inter_unit_moves_to_vec)
  endif()
  get_property(highway GLOBAL PROPERTY TANDEM_HIGHWAY_INCLUDES)
  add_library(${objects} OBJECT ${ARGN})
  target_compile_definitions(${objects} PRIVATE TND_TARGET=${isa} HWY_COMPILE_ONLY_STATIC HWY_IS_DEBUG_BUILD=0)
  target_compile_options(${objects} PRIVATE ${flags_${isa}} -fopenmp-simd -fno-strict-aliasing -fno-trapping-math -fno-lto
    -Wno-psabi "$<$<CXX_COMPILER_ID:GNU>:${gcc}>")
  target_include_directories(${objects} SYSTEM PRIVATE ${highway})
endfunction()

# A misaligned access is a fault on a GPU, and so it is on the emulator. CUDA code reads memory as whatever type it likes.
function(tandem_emulated_flags result)
  set(${result} -fno-strict-aliasing -fsanitize=alignment -fsanitize-undefined-trap-on-error PARENT_SCOPE)
endfunction()

# With these, GCC reports each load and store to the emulator.
function(tandem_watching_flags result)
  set(${result} "" PARENT_SCOPE)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(${result} -fsanitize=kernel-address -fno-sanitize-address-use-after-scope
      --param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=0 --param=asan-globals=0 PARENT_SCOPE)
  endif()
endfunction()

# Writes a source file that is `start` and then an #include of each further argument.
function(tandem_write_includer path start)
  set(text "${start}")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    string(APPEND text "#include \"${file}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  file(CONFIGURE OUTPUT ${path} CONTENT "@text@" @ONLY)
endfunction()

# Sets `result` to such a file for each source. In a folder, a source itself can have only one language and one set of flags.
function(tandem_wrap_sources result prefix extension start)
  set(wrappers "")
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/${prefix}_${name})
    while(${stem}.${extension} IN_LIST wrappers)
      string(APPEND stem _)
    endwhile()
    tandem_write_includer(${stem}.${extension} "${start}" ${source})
    list(APPEND wrappers ${stem}.${extension})
  endforeach()
  set(${result} ${wrappers} PARENT_SCOPE)
endfunction()

# Compiles an object library with a target's settings, and then with `ARGN`, and adds it to that target.
function(tandem_join_objects objects target)
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  target_link_libraries(${objects} PRIVATE Tandem::tandem)
  target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${objects} BEFORE PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS>)
  target_compile_options(${objects} PRIVATE ${ARGN})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
endfunction()

function(tandem_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 given EMULATED "" "")
  set(headers "")
  set(deviceSources "")
  set(hostSources "")
  foreach(file IN LISTS given_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    if(NOT EXISTS ${file})
      message(FATAL_ERROR "tandem_add_kernels: there is no file ${file}")
    elseif(file MATCHES "[.](h|hh|hpp|cuh)$")
      list(APPEND headers ${file})
    elseif(file MATCHES "[.](cpp|cc|cxx)$")
      list(APPEND hostSources ${file})
      list(APPEND deviceSources ${file})
    elseif(file MATCHES "[.]cu$")
      list(APPEND deviceSources ${file})
    else()
      message(FATAL_ERROR "tandem_add_kernels: ${file} is not a header, a .cpp file or a .cu file")
    endif()
  endforeach()

  set(device "")
  if(given_EMULATED)
    if(NOT TARGET Tandem::emulator)
      message(FATAL_ERROR "tandem_add_kernels: EMULATED needs a Tandem that was built with TANDEM_BUILD_EMULATOR")
    endif()
    set(device emulator)
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    set(device cuda)
  else()
    message(STATUS "${target}: its ops will run only on the CPU, as the project has not enabled the language CUDA")
  endif()

  # A target may get several calls.
  get_property(calls TARGET ${target} PROPERTY TANDEM_KERNEL_CALLS)
  set_property(TARGET ${target} PROPERTY TANDEM_KERNEL_CALLS ${calls}_)
  set(prefix ${target}_${calls}kernels)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${prefix})
  get_property(engine GLOBAL PROPERTY TANDEM_ENGINE_INCLUDES)
  # With these a formula has the same bits on every back end.
  set(exact -fno-fast-math -ffp-contract=off -fno-math-errno)
  target_link_libraries(${target} PRIVATE Tandem::tandem)

  if(headers)
    # From the plainest to the widest; see SimdTargets.cmake.
    get_property(isas GLOBAL PROPERTY TANDEM_SIMD_TARGETS)
    set(tags ${isas} ${device})
    list(TRANSFORM tags PREPEND ::tandem::internal::targets::)
    list(JOIN tags ", " tags)
    tandem_write_includer(${stem}.cpp "#define TND_TARGETS ${tags}\n#include \"ops/helpers/linkUserFormulas.h\"\n" ${headers})
    set_source_files_properties(${stem}.cpp TARGET_DIRECTORY ${target} PROPERTIES INCLUDE_DIRECTORIES "${engine}")
    target_sources(${target} PRIVATE ${stem}.cpp)
    tandem_write_includer(${stem}_simd.cpp "#define TND_USER_FORMULAS\n#include \"ops/helpers/cpu/simd/userFormulas.h\"\n"
      ${headers})
    foreach(isa IN LISTS isas)
      tandem_add_simd_objects(${prefix}_${isa} ${isa} ${stem}_simd.cpp)
      target_include_directories(${prefix}_${isa} PRIVATE ${engine})
      target_compile_options(${prefix}_${isa} BEFORE PRIVATE -fno-fast-math)
      # This scheduler spills less in the special functions.
      tandem_join_objects(${prefix}_${isa} ${target} -O3 ${exact}
        $<$<CXX_COMPILER_ID:GNU>:--param=sched-pressure-algorithm=1>)
    endforeach()
  endif()

  if(NOT device)
    tandem_wrap_sources(wrappers ${prefix}_of cpp "" ${hostSources})
    if(wrappers)
      set_source_files_properties(${wrappers} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${exact}")
      target_sources(${target} PRIVATE ${wrappers})
    endif()
    return()
  endif()

  target_compile_definitions(${target} PRIVATE TND_WITH_CUDA)
  set(extension cu)
  set(start "")
  if(device STREQUAL emulator)
    set(extension cpp)
    set(start "#define __CUDACC__\n#include <cuda_runtime.h>\n")
    target_link_libraries(${target} PRIVATE Tandem::emulator)
  endif()
  tandem_wrap_sources(wrappers ${prefix}_of ${extension} "${start}" ${deviceSources})
  if(headers)
    tandem_write_includer(${stem}_device.${extension}
      "${start}#define TND_TARGET ${device}\n#include \"ops/helpers/cuda/userFormulas.cuh\"\n" ${headers})
    set_source_files_properties(${stem}_device.${extension} DIRECTORY . TARGET_DIRECTORY ${target}
      PROPERTIES INCLUDE_DIRECTORIES "${engine}")
    if(device STREQUAL emulator)
      # Unoptimised, a long formula needs more stack than an emulated thread has.
      set_property(SOURCE ${stem}_device.cpp PROPERTY COMPILE_OPTIONS -O1)
    endif()
    list(APPEND wrappers ${stem}_device.${extension})
  endif()
  if(NOT wrappers)
    return()
  endif()

  if(device STREQUAL emulator)
    tandem_emulated_flags(emulated)
    tandem_watching_flags(watching)
    add_library(${prefix}_emulated OBJECT ${wrappers})
    add_dependencies(${prefix}_emulated Tandem::translator)
    # Tools that read the compile commands cannot parse these files untranslated.
    set_target_properties(${prefix}_emulated PROPERTIES CXX_COMPILER_LAUNCHER $<TARGET_FILE:Tandem::translator>
      EXPORT_COMPILE_COMMANDS OFF CXX_SCAN_FOR_MODULES OFF)
    tandem_join_objects(${prefix}_emulated ${target} ${exact} ${emulated} ${watching} -Wno-unknown-pragmas
      "$<$<CXX_COMPILER_ID:Clang>:-Wno-unused-command-line-argument;-Wno-gnu-line-marker;-Wno-parentheses-equality>")
  else()
    # The standard is given as a flag, as CMake knows C++20 for nvcc only from 3.25.2.
    set_source_files_properties(${wrappers} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS
      "-std=c++20;-fmad=false;--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off")
    target_sources(${target} PRIVATE ${wrappers})
    # That is CUDA 12's default, and older than any card that Tandem supports.
    get_property(cards TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    if(cards STREQUAL 52)
      set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES 75)
    endif()
  endif()
endfunction()

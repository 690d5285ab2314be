# Compiles ops/helpers/cpu/simd once for each instruction set; the library picks one at run time.
#
# The order is from the plainest to the widest, and it is also the link order. That matters: where several objects define
# the same inline function, the linker keeps the first, which every later target's processor can run.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(TANDEM_SIMD_TARGETS scalar avx2 avx512)
else()
  set(TANDEM_SIMD_TARGETS scalar neon)
endif()
set(TANDEM_FLAGS_scalar -DTND_SCALAR_TARGET)
set(TANDEM_FLAGS_avx2 -march=haswell -maes -mtune=skylake)
set(TANDEM_FLAGS_avx512 -march=skylake-avx512 -mprefer-vector-width=512)
set(TANDEM_FLAGS_neon "")

function(tandem_add_simd_kernels library)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ops/helpers/cpu/simd/*.cpp)
  foreach(target IN LISTS TANDEM_SIMD_TARGETS)
    set(objects tandem_${target})
    add_library(${objects} OBJECT ${sources})
    target_compile_definitions(${objects} PRIVATE TND_TARGET=${target} HWY_COMPILE_ONLY_STATIC)
    target_compile_options(${objects} PRIVATE
      ${TANDEM_FLAGS_${target}} -fopenmp-simd -fno-strict-aliasing -fno-trapping-math -fno-lto -Wno-psabi)
    target_link_libraries(${objects} PRIVATE tandem_options hwy::hwy)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()

# Compiles ops/helpers/cpu/simd and blas/cpu/simd once for each instruction set; the library picks one at run time.
#
# The order is from the plainest to the widest, and it is also the link order. That matters: where several objects define
# the same inline function, the linker keeps the first, which every later target's processor can run.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(TANDEM_SIMD_TARGETS scalar avx2 avx512)
else()
  set(TANDEM_SIMD_TARGETS scalar neon)
endif()
# A build that runs only here need not spend minutes on kernels that this processor lacks, or would not choose.
if(TANDEM_SANITIZE OR TANDEM_HOST_SIMD_ONLY)
  file(STRINGS /proc/cpuinfo features REGEX ^flags LIMIT_COUNT 1)
  foreach(feature IN ITEMS avx2 fma bmi2 avx512vl avx512dq avx512bw avx512cd)
    if(NOT "${features} " MATCHES " ${feature} ")
      list(REMOVE_ITEM TANDEM_SIMD_TARGETS avx512)
      if(NOT feature MATCHES avx512)
        list(REMOVE_ITEM TANDEM_SIMD_TARGETS avx2)
      endif()
    endif()
  endforeach()
endif()
if(TANDEM_HOST_SIMD_ONLY)
  list(GET TANDEM_SIMD_TARGETS -1 TANDEM_SIMD_TARGETS)
endif()
# ThreadSanitizer does not see accesses of more than 16 bytes.
if(TANDEM_SANITIZE STREQUAL thread)
  set(TANDEM_SIMD_TARGETS scalar)
endif()
string(TOUPPER "${TANDEM_SIMD_TARGETS}" built)
list(TRANSFORM built PREPEND TND_WITH_)
set_source_files_properties(ops/helpers/cpu/simdTargets.cpp PROPERTIES COMPILE_DEFINITIONS "${built}")

# What tandem_add_kernels needs where Tandem is built as part of a user's project.
get_property(highway TARGET hwy::hwy PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
set_property(GLOBAL PROPERTY TANDEM_HIGHWAY_INCLUDES ${highway})
set_property(GLOBAL PROPERTY TANDEM_ENGINE_INCLUDES ${PROJECT_SOURCE_DIR})
set_property(GLOBAL PROPERTY TANDEM_SIMD_TARGETS ${TANDEM_SIMD_TARGETS})

function(tandem_add_simd_kernels library)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ops/helpers/cpu/simd/*.cpp)
  file(GLOB products CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/blas/cpu/simd/*.cpp)
  list(APPEND sources ${products} ${TANDEM_CPU_FAMILIES})
  # The sums of a product fill the registers, and early scheduling would spill them.
  set_source_files_properties(${products} PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
  # The float32 gamma functions keep many values at once, and this scheduler spills fewer of them.
  set_source_files_properties(${PROJECT_BINARY_DIR}/families/Polygammas.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:--param=sched-pressure-algorithm=1>)
  # Each source has a table of its loops, named for the file. This lists the tables.
  list(TRANSFORM sources REPLACE ".*/(.+)[.]cpp" "\\1Table" OUTPUT_VARIABLE tables)
  list(JOIN tables "[], " declared)
  list(JOIN tables ", " listed)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/families/tables.cpp CONTENT "#include \"ops/helpers/cpu/simdRegistry.h\"\n
namespace tandem::internal::TND_TARGET {
extern const SimdEntry ${declared}[];
extern const SimdEntry* const kTables[] = {${listed}, nullptr};
}\n")
  foreach(target IN LISTS TANDEM_SIMD_TARGETS)
    set(objects tandem_${target})
    tandem_add_simd_objects(${objects} ${target} ${sources} ${PROJECT_BINARY_DIR}/families/tables.cpp)
    add_dependencies(${objects} tandem_families)
    target_link_libraries(${objects} PRIVATE tandem_options)
    target_include_directories(${objects} SYSTEM PRIVATE ${TANDEM_SLEEF_INCLUDE_DIR})
    if(target STREQUAL scalar)
      # Few processors run these, and -O3 makes them half as large again.
      target_compile_options(${objects} PRIVATE $<$<CONFIG:Release>:-O2>)
    endif()
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()

# Parsing the standard library takes a third of the time that a typical file takes to compile, so a target with many
# files parses it once. Further arguments are more headers.
function(tandem_precompile_headers target)
  set(headers algorithm array atomic bitset boost/container/small_vector.hpp cmath functional locale map memory mutex
    numeric optional ranges sstream string unordered_map variant vector ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_precompile_headers(${target} PRIVATE ${headers})
    # This is for ccache.
    target_compile_options(${target} PRIVATE -fpch-preprocess)
  endif()
endfunction()

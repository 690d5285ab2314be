# Gives a source file for each family of formulas, which instantiates the kernels of `header` for it. The families then
# compile side by side, and editing one rebuilds only its own kernels. Further arguments name families to leave out.
function(tandem_family_sources result header extension)
  file(GLOB families CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ops/math/formulas/*.h)
  set(sources "")
  foreach(family IN LISTS families)
    cmake_path(GET family STEM name)
    if(NOT name IN_LIST ARGN)
      set(source ${PROJECT_BINARY_DIR}/families/${name}.${extension})
      file(CONFIGURE OUTPUT ${source} CONTENT
        "#include \"${header}\"\n#include \"ops/math/formulas/${name}.h\"\n\nTND_INSTANTIATE_FAMILY(tandem::math::${name});\n")
      list(APPEND sources ${source})
    endif()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

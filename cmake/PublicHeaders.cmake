# Lays the public headers out in the build tree as users see them: tandem.h, and the rest under tandem/. They are links.
set(TANDEM_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)

# The formulas that ops/formula.h offers, and what they include.
set(TANDEM_PUBLIC_FORMULAS
  Formula Pair RowFormula Triple activations coefficients digamma digammaRoots elementary erf exp exponent lane lgamma log
  polygamma polynomial power trigamma)
list(TRANSFORM TANDEM_PUBLIC_FORMULAS REPLACE ".+" "ops/math/\\0.h")

function(tandem_link_headers root prefix)
  list(TRANSFORM ARGN PREPEND ${root}/)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${root} ${ARGN})
  foreach(header IN LISTS headers)
    set(link ${TANDEM_INCLUDE_DIR}/${prefix}${header})
    cmake_path(GET link PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${root}/${header} ${link} SYMBOLIC)
  endforeach()
endfunction()

file(REMOVE_RECURSE ${TANDEM_INCLUDE_DIR})
tandem_link_headers(${PROJECT_SOURCE_DIR}/include "" *.h)
tandem_link_headers(${PROJECT_SOURCE_DIR}/include tandem/ */*.h)
tandem_link_headers(${PROJECT_SOURCE_DIR} tandem/ ${TANDEM_PUBLIC_FORMULAS})

# A hash of the C++ headers, which a plug-in records so that it is loaded only by a library with the same ones.
file(GLOB headers CONFIGURE_DEPENDS include/array/*.h include/io/*.h include/ops/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(hash "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(SHA256 hash "${hash}${text}")
endforeach()
string(SUBSTRING ${hash} 0 15 hash)
set(TANDEM_HEADERS_HASH_FILE ${PROJECT_BINARY_DIR}/headersHash.h)
file(CONFIGURE OUTPUT ${TANDEM_HEADERS_HASH_FILE} CONTENT "#pragma once\n\n#define TND_HEADERS_HASH \"@hash@\"\n")
tandem_link_headers(${PROJECT_BINARY_DIR} tandem/ops/ headersHash.h)

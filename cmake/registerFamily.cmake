# Writes STEM.cpp and STEM.cu, which register the kernels of the header FAMILY; see Families.cmake. A kernel is any struct
# there that starts a line, has a base class and is not a template.
file(READ ${FAMILY} text)
string(REGEX REPLACE "template <[^\n]*>\nstruct" "" text "${text}")
string(REGEX MATCHALL "\nstruct [A-Za-z0-9]+ :" kernels "${text}")
list(TRANSFORM kernels REPLACE "\nstruct (.+) :" "\\1")
cmake_path(GET STEM FILENAME name)

list(TRANSFORM kernels REPLACE ".+" ",\n    entryOf<\\0>()" OUTPUT_VARIABLE entries)
list(JOIN entries "" entries)
file(WRITE ${STEM}.cpp "#include \"${CPU_HEADER}\"\n#include \"${FAMILY}\"\n
namespace tandem::internal::TND_TARGET {\nusing namespace ${NAMESPACE};\nTND_SIMD_TABLE(${name}${entries});\n}\n")

set(lines "")
foreach(kernel IN LISTS kernels)
  string(APPEND lines "TND_REGISTER_KERNEL(${kernel}, kLauncherOf<${kernel}>);\n")
endforeach()
file(WRITE ${STEM}.cu "#include \"${CUDA_HEADER}\"\n#include \"${FAMILY}\"\n
namespace tandem::internal::cuda {\nusing namespace ${NAMESPACE};\n${lines}}\n")

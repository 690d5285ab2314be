# libtandem_blas.so, which libtandem.so loads on first use. It links OpenBLAS, or the vendor that BLA_VENDOR names. It must have the CBLAS functions.
# Debian keeps each build of OpenBLAS in a folder of its own, and only the OpenMP one shares Tandem's threads.
list(PREPEND CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
if(NOT DEFINED BLA_VENDOR AND NOT DEFINED ENV{BLA_VENDOR})
  set(BLA_VENDOR OpenBLAS)
endif()
set(BLA_SIZEOF_INTEGER 4)
find_package(LAPACK REQUIRED)
find_path(TANDEM_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas openblas-openmp blis REQUIRED)
find_path(TANDEM_LAPACK_INCLUDE_DIR lapack.h PATH_SUFFIXES openblas REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS blas/*.cpp)
add_library(tandem_blas MODULE ${sources})
target_include_directories(tandem_blas SYSTEM PRIVATE ${TANDEM_CBLAS_INCLUDE_DIR} ${TANDEM_LAPACK_INCLUDE_DIR})
target_link_libraries(tandem_blas PRIVATE tandem_options LAPACK::LAPACK)
target_link_options(tandem_blas PRIVATE LINKER:--disable-new-dtags $<$<NOT:$<BOOL:${TANDEM_SANITIZE}>>:LINKER:--no-undefined>)
add_dependencies(tandem tandem_blas)
string(FIND "${LAPACK_LIBRARIES}" openblas at)
set_source_files_properties(ops/helpers/cpu/blasLibrary.cpp PROPERTIES COMPILE_DEFINITIONS "TND_BLAS_IS_OPENBLAS=(${at}>=0)")

# The script that packages are made with: see Bundle.cmake.
set(TANDEM_BUNDLE_SCRIPT ${PROJECT_BINARY_DIR}/Bundle.cmake)
file(CONFIGURE OUTPUT ${TANDEM_BUNDLE_SCRIPT} @ONLY CONTENT [[
set(TANDEM_BUNDLED_OPENBLAS "@TANDEM_BUNDLED_OPENBLAS@")
set(TANDEM_PROCESSOR "@CMAKE_SYSTEM_PROCESSOR@")
set(TANDEM_DOWNLOADS "@PROJECT_BINARY_DIR@/downloads")
include("@PROJECT_SOURCE_DIR@/cmake/Bundle.cmake")
]])

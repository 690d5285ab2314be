# The target tandem_blas: OpenBLAS, or the vendor that BLA_VENDOR names. It must have the CBLAS functions.
# Debian keeps each build of OpenBLAS in a folder of its own, and only the OpenMP one shares Tandem's threads.
list(PREPEND CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp)
if(NOT DEFINED BLA_VENDOR AND NOT DEFINED ENV{BLA_VENDOR})
  set(BLA_VENDOR OpenBLAS)
endif()
set(BLA_SIZEOF_INTEGER 4)
find_package(LAPACK REQUIRED)
find_path(TANDEM_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas openblas-openmp blis REQUIRED)
find_path(TANDEM_LAPACK_INCLUDE_DIR lapack.h PATH_SUFFIXES openblas REQUIRED)

add_library(tandem_blas INTERFACE)
target_include_directories(tandem_blas SYSTEM INTERFACE ${TANDEM_CBLAS_INCLUDE_DIR} ${TANDEM_LAPACK_INCLUDE_DIR})
target_link_libraries(tandem_blas INTERFACE LAPACK::LAPACK)

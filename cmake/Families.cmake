# A family is a header of formulas (ops/math/formulas) or of index kernels (ops/helpers/index). Each back end compiles a
# source file for each family, which registers all of its kernels. So the families compile side by side, and editing one
# rebuilds only its own kernels.
#
# Sets TANDEM_CPU_FAMILIES and TANDEM_CUDA_FAMILIES to those source files. The target tandem_families writes them.
set(TANDEM_CPU_FAMILIES "")
set(TANDEM_CUDA_FAMILIES "")

function(tandem_add_families folder namespace cpu_header cuda_header)
  file(GLOB families CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  foreach(family IN LISTS families)
    cmake_path(GET family STEM name)
    if(folder MATCHES index$)
      set(name ${name}Index)
    endif()
    set(stem ${PROJECT_BINARY_DIR}/families/${name})
    add_custom_command(OUTPUT ${stem}.cpp ${stem}.cu VERBATIM WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${PROJECT_SOURCE_DIR}/${family} ${PROJECT_SOURCE_DIR}/cmake/registerFamily.cmake
      COMMAND ${CMAKE_COMMAND} -DFAMILY=${family} -DNAMESPACE=${namespace} -DCPU_HEADER=${cpu_header}
        -DCUDA_HEADER=${cuda_header} -DSTEM=${stem} -P cmake/registerFamily.cmake)
    list(APPEND TANDEM_CPU_FAMILIES ${stem}.cpp)
    list(APPEND TANDEM_CUDA_FAMILIES ${stem}.cu)
  endforeach()
  return(PROPAGATE TANDEM_CPU_FAMILIES TANDEM_CUDA_FAMILIES)
endfunction()

tandem_add_families(ops/math/formulas tandem::math ops/helpers/cpu/simd/mapKernels.h ops/helpers/cuda/Mapper.cuh)
tandem_add_families(ops/helpers/index tandem::internal
  ops/helpers/cpu/simd/indexKernels.h ops/helpers/cuda/indexKernels.cuh)
add_custom_target(tandem_families DEPENDS ${TANDEM_CPU_FAMILIES})

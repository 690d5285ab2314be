# What `cmake --install`, CPack and a wheel hold. CPack's archive also carries the libraries' dependencies.
set(libraries tandem tandem_blas tandem_nd4j)
if(TANDEM_HAS_CUDA)
  list(APPEND libraries tandem_cuda)
endif()
# They are linked with their final search path. CMake would otherwise leave room for it as empty entries, each of which
# makes the loader search the working directory.
if(TARGET tandem_cuda_emulator)
  set(emulator tandem_cuda_emulator)
endif()
set_target_properties(${libraries} ${emulator} PROPERTIES
  INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
if(TANDEM_HAS_CUDA)
  # For cuBLAS, cuSOLVER and cuFFT.
  set_property(TARGET tandem_cuda APPEND PROPERTY INSTALL_RPATH ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/lib64)
endif()

if(SKBUILD)
  install(TARGETS ${libraries} LIBRARY DESTINATION tandem/lib NAMELINK_SKIP)
  # auditwheel copies the other dependencies, and renames them. OpenMP's runtime must keep its name to be shared with
  # PyTorch, as two teams of threads would compete.
  if(OpenMP_gomp_LIBRARY)
    file(REAL_PATH ${OpenMP_gomp_LIBRARY} gomp)
    install(FILES ${gomp} DESTINATION tandem/lib RENAME libgomp.so.1)
  endif()
  if(TANDEM_BUNDLED_OPENBLAS)
    cmake_path(GET TANDEM_BUNDLED_OPENBLAS PARENT_PATH folder)
    set_property(TARGET tandem_blas APPEND PROPERTY INSTALL_RPATH ${folder})
  endif()
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
install(TARGETS tandem EXPORT Tandem INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
list(REMOVE_ITEM libraries tandem)
install(TARGETS ${libraries} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES include/tandem.h TYPE INCLUDE)
install(DIRECTORY include/array include/io include/native include/nd4j include/ops
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem)
install(FILES ${TANDEM_PUBLIC_FORMULAS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem/ops/math)
install(FILES ${TANDEM_HEADERS_HASH_FILE} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem/ops)
install(FILES LICENSE NOTICE TYPE DOC)
if(TARGET tandem_jar)
  install(FILES ${TANDEM_JAR} DESTINATION ${CMAKE_INSTALL_DATADIR}/java)
endif()

# What tandem_add_kernels compiles users' formulas with. All of its names are in the namespace `internal`.
foreach(header IN ITEMS array/DeviceBackend.h array/cuda/runtime.h array/typeTable.h
    ops/helpers/KernelId.h ops/helpers/LoopPlan.h ops/helpers/linkUserFormulas.h ops/helpers/registry.h
    ops/helpers/typeLists.h ops/helpers/userFormulas.h ops/helpers/params/map.h ops/helpers/params/rowFormula.h
    ops/helpers/cpu/simdRegistry.h ops/helpers/cpu/loops/Block.h ops/helpers/cpu/loops/map.h
    ops/helpers/cpu/loops/rowFormula.h ops/helpers/cpu/simd/Pack.h ops/helpers/cpu/simd/UsualCaseLoop.h
    ops/helpers/cpu/simd/mapKernels.h ops/helpers/cpu/simd/rowFormulaKernels.h ops/helpers/cpu/simd/target.h
    ops/helpers/cpu/simd/userFormulas.h ops/helpers/cuda/Indexer.cuh ops/helpers/cuda/Mapper.cuh
    ops/helpers/cuda/access.cuh ops/helpers/cuda/mapKernels.cuh ops/helpers/cuda/pairedMap.cuh
    ops/helpers/cuda/raggedMap.cuh ops/helpers/cuda/rowFormulaKernels.cuh
    ops/helpers/cuda/userFormulas.cuh)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem/${folder})
endforeach()
# Users need no Highway of their own, and their formulas get the version that the library has.
find_path(TANDEM_HIGHWAY_INCLUDE_DIR hwy/highway.h HINTS ${highway} REQUIRED)
install(DIRECTORY ${TANDEM_HIGHWAY_INCLUDE_DIR}/hwy DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem/highway
  PATTERN contrib EXCLUDE PATTERN tests EXCLUDE)

if(emulator)
  install(TARGETS ${emulator} EXPORT Tandem INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem/emulator)
  install(TARGETS tandem_testing tandem_cuda_translator EXPORT Tandem RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR})
  install(DIRECTORY tests_cuda/emulator/include/ ${PROJECT_BINARY_DIR}/emulator_lacks/
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tandem/emulator)
endif()

# Every dependency is private, so the package finds no other.
set(packageFolder ${CMAKE_INSTALL_LIBDIR}/cmake/Tandem)
install(EXPORT Tandem NAMESPACE Tandem:: FILE TandemTargets.cmake DESTINATION ${packageFolder})
configure_package_config_file(cmake/TandemConfig.cmake.in TandemConfig.cmake INSTALL_DESTINATION ${packageFolder}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(TandemConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/TandemConfig.cmake ${PROJECT_BINARY_DIR}/TandemConfigVersion.cmake cmake/Kernels.cmake
  DESTINATION ${packageFolder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE headers)
file(CONFIGURE OUTPUT tandem.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@headers@

Name: Tandem
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -ltandem
]])
install(FILES ${PROJECT_BINARY_DIR}/tandem.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/bundleForCPack.cmake)
  file(WRITE ${CPACK_PRE_BUILD_SCRIPTS} "include(\"${TANDEM_BUNDLE_SCRIPT}\")\n"
    "tandem_bundle(\"\${CPACK_TEMPORARY_INSTALL_DIRECTORY}/${CMAKE_INSTALL_LIBDIR}\" tandem \"${CMAKE_STRIP}\")\n")
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME tandem-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  include(CPack)
endif()

# The package `tandem`, in this build folder. nanobind comes from the Python that it is built for.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
# nanobind builds for the stable ABI if this target exists. CMake 3.25 lacks it, and on Linux it is only the headers.
if(NOT TARGET Python::SABIModule)
  add_library(Python::SABIModule INTERFACE IMPORTED)
  target_link_libraries(Python::SABIModule INTERFACE Python::Module)
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
set(package ${CMAKE_CURRENT_BINARY_DIR}/tandem)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# From Python 3.12 on, one module serves every later version.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE tandem tandem_options Boost::headers)
tandem_precompile_headers(_core nanobind/nanobind.h filesystem)
target_compile_options(_core PRIVATE -fno-plt ${TANDEM_SMALL_CALL_OPTIONS})
target_compile_definitions(_core PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
foreach(library IN ITEMS nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    set_target_properties(${library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()

tandem_add_generator(write_python_ops generator/write_ops.cpp)
add_custom_command(OUTPUT ${package}/ops.py COMMAND write_python_ops ${package}/ops.py DEPENDS write_python_ops tandem)
add_custom_target(tandem_python ALL DEPENDS ${package}/ops.py _core tandem_nd4j)

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tandem tandem/*.py tandem/*.pyi tandem/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tandem/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS _core DESTINATION tandem)
  install(FILES ${package}/ops.py DESTINATION tandem)
endif()

if(TANDEM_BUILD_TESTS)
  file(GLOB tests CONFIGURE_DEPENDS tests/test_*.py)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    string(REPLACE test_ Python. name ${name})
    add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${test})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5 ENVIRONMENT
      "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};TANDEM_BUILD=${PROJECT_BINARY_DIR};TANDEM_DEVICE=cpu;TANDEM_CUDA_BACKEND=$<TARGET_FILE:tandem_cuda_emulator>")
  endforeach()
endif()

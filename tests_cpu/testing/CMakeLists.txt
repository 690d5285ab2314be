# Tandem::testing, which users' tests link. See include/ops/testing.h.
add_library(tandem_testing STATIC checkOp.cpp compare.cpp guarded.cpp)
add_library(Tandem::testing ALIAS tandem_testing)
set_target_properties(tandem_testing PROPERTIES EXPORT_NAME testing)
target_compile_options(tandem_testing PRIVATE -O1)
target_link_libraries(tandem_testing PUBLIC tandem PRIVATE $<BUILD_INTERFACE:tandem_options> ${CMAKE_DL_LIBS})
# It loads the emulator at run time.
add_dependencies(tandem_testing tandem_cuda_emulator)

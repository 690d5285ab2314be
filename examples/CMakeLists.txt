foreach(example IN ITEMS classifier digits dirichlet_fit kmeans minilm pca)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Tandem::tandem)
  target_compile_options(${example} PRIVATE $<TARGET_PROPERTY:tandem_options,INTERFACE_COMPILE_OPTIONS>)
endforeach()

# user_op/ and host/ are projects of their own, which Installed.examples builds against an installation.
if(TANDEM_BUILD_TESTS)
  # These builds of them are for the linters, and for `./dev gpu-bundle`.
  add_executable(user_op user_op/main.cpp)
  tandem_add_kernels(user_op user_op/formulas.h)
  target_link_libraries(user_op PRIVATE Tandem::testing tandem_options)
  enable_language(C)
  add_executable(arena host/arena.c)
  target_compile_options(arena PRIVATE -Wall -Wextra -pedantic-errors $<$<BOOL:${TANDEM_WERROR}>:-Werror>)
  target_link_libraries(arena PRIVATE Tandem::tandem m)
  set_target_properties(arena PROPERTIES LINKER_LANGUAGE CXX)
endif()

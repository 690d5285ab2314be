add_executable(dirichlet_fit dirichlet_fit.cpp)
target_link_libraries(dirichlet_fit PRIVATE Tandem::tandem)
target_compile_options(dirichlet_fit PRIVATE $<TARGET_PROPERTY:tandem_options,INTERFACE_COMPILE_OPTIONS>)

add_subdirectory(user_op)

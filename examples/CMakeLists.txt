foreach(example IN ITEMS classifier dirichlet_fit kmeans minilm pca)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Tandem::tandem)
  target_compile_options(${example} PRIVATE $<TARGET_PROPERTY:tandem_options,INTERFACE_COMPILE_OPTIONS>)
endforeach()

add_subdirectory(user_op)

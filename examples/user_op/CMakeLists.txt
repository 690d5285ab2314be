# Only Tandem::tandem is needed. The flags keep the compilers from fusing operations, which gives the library's own bits.
add_executable(user_op main.cpp)
target_link_libraries(user_op PRIVATE Tandem::tandem)
target_compile_options(user_op PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
if(CMAKE_CUDA_COMPILER_LOADED)
  target_sources(user_op PRIVATE kernel.cu)
  target_compile_definitions(user_op PRIVATE WITH_CUDA)
  target_compile_options(user_op PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -fmad=false>)
endif()

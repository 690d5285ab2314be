cmake_minimum_required(VERSION 3.25)
project(UserOp CXX)
find_package(Tandem REQUIRED)

add_executable(user_op main.cpp)
# For a GPU, add CUDA to the project's languages and leave out EMULATED.
tandem_add_kernels(user_op EMULATED formulas.h)
target_link_libraries(user_op PRIVATE Tandem::testing)

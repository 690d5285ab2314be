cmake_minimum_required(VERSION 3.25)
project(ArenaHost C)
find_package(Tandem REQUIRED)

add_executable(arena arena.c)
target_link_libraries(arena PRIVATE Tandem::tandem m)

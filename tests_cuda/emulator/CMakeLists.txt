# libtandem_cuda_emulator.so: the CUDA back end's own sources, built by the host compiler. It is only for tests.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# Adds .cu files to a target as C++. Each is included from a file of its own, as a source has one language in a folder.
function(tandem_add_emulated_sources target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM name)
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.cpp)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
    target_sources(${target} PRIVATE ${wrapper})
  endforeach()
endfunction()

add_library(tandem_cuda_emulator SHARED runtime.cpp graphs.cpp grid.cpp DeviceMemory.cpp matrices.cpp)
tandem_add_emulated_sources(tandem_cuda_emulator ${TANDEM_CUDA_SOURCES})
target_include_directories(tandem_cuda_emulator PUBLIC include)
# A misaligned access is a fault on a GPU, and so it is here. CUDA code reads memory as whatever type it likes.
target_compile_options(tandem_cuda_emulator PUBLIC -fno-strict-aliasing
  PRIVATE -O1 -fsanitize=alignment -fsanitize-undefined-trap-on-error)
target_link_libraries(tandem_cuda_emulator PRIVATE tandem tandem_options Boost::context ${CMAKE_DL_LIBS})

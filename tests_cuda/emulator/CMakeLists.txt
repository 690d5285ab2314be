# libtandem_cuda_emulator.so: the CUDA back end's own sources, built by the host compiler. It is for tests: Tandem's, and
# those of users' ops.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

tandem_emulated_flags(emulatedFlags)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tandem_wrap_sources(wrapped tandem_cuda_emulator cpp "" ${TANDEM_CUDA_SOURCES})
add_library(tandem_cuda_emulator SHARED ${sources} ${wrapped})
add_library(Tandem::emulator ALIAS tandem_cuda_emulator)
set_target_properties(tandem_cuda_emulator PROPERTIES EXPORT_NAME emulator)
target_include_directories(tandem_cuda_emulator PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE libraries)
add_dependencies(tandem_cuda_emulator tandem_embedded_headers)
set(compiler ${wrapped})
list(FILTER compiler INCLUDE REGEX "_nvrtc[.]cpp$")
set_source_files_properties(${compiler} PROPERTIES INCLUDE_DIRECTORIES ${TANDEM_EMBEDDED_DIR})
target_compile_definitions(tandem_cuda_emulator PRIVATE TND_CUDA_EMULATOR)
target_compile_options(tandem_cuda_emulator PRIVATE -O1 ${emulatedFlags})
if(TANDEM_SANITIZE OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_compile_definitions(tandem_cuda_emulator PRIVATE TND_SANITIZED)
else()
  tandem_watching_flags(watching)
  set_source_files_properties(${wrapped} PROPERTIES COMPILE_OPTIONS "${watching}")
endif()
target_link_libraries(tandem_cuda_emulator PRIVATE tandem $<BUILD_INTERFACE:tandem_options> Boost::context ${CMAKE_DL_LIBS})

# The toolkit's own headers may be on the compiler's path, and would fail in ways that name nothing.
set(lacking ${PROJECT_BINARY_DIR}/emulator_lacks)
foreach(header IN ITEMS cooperative_groups.h cub/cub.cuh cublas_v2.h cuda_bf16.h cuda_fp8.h cuda_pipeline.h cudnn.h cufft.h
    curand.h curand_kernel.h cusolverDn.h cusparse.h mma.h)
  file(CONFIGURE OUTPUT ${lacking}/${header} CONTENT "#error \"Tandem's CUDA emulator does not have ${header}\"\n")
endforeach()
target_include_directories(tandem_cuda_emulator INTERFACE $<BUILD_INTERFACE:${lacking}>)

add_executable(tandem_cuda_translator translator/main.cpp translator/translate.cpp)
add_executable(Tandem::translator ALIAS tandem_cuda_translator)
set_target_properties(tandem_cuda_translator PROPERTIES EXPORT_NAME translator)
target_link_libraries(tandem_cuda_translator PRIVATE $<BUILD_INTERFACE:tandem_options>)

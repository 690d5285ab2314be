# A user's project. It takes Tandem from an installation, or from the sources that TANDEM_SOURCE names.
cmake_minimum_required(VERSION 3.25)
project(UsesTandem CXX)

if(NOT TANDEM_SOURCE)
  find_package(Tandem 0.1 REQUIRED)
elseif(FETCH)
  include(FetchContent)
  FetchContent_Declare(Tandem GIT_REPOSITORY ${TANDEM_SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(Tandem)
else()
  add_subdirectory(${TANDEM_SOURCE} tandem)
endif()

add_executable(founding_ops founding_ops.cpp)
target_link_libraries(founding_ops PRIVATE Tandem::tandem)

# tandem.jar, its POM and its jars of sources and Javadoc, in the top build folder. Without a JDK they are left out.
find_package(Java 17 COMPONENTS Development QUIET)
if(Java_FOUND)
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  cmake_path(GET javac PARENT_PATH jdkTools)
  find_path(TANDEM_JNI_INCLUDE_DIR jni.h HINTS ${jdkTools}/../include)
endif()
find_program(TANDEM_PATCHELF patchelf)
if(NOT Java_FOUND OR NOT TANDEM_JNI_INCLUDE_DIR OR NOT TANDEM_PATCHELF)
  message(WARNING "tandem.jar needs JDK 17 or newer and patchelf, so it is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/native/jni/*.cpp)
add_library(tandem_jni MODULE ${sources})
target_include_directories(tandem_jni SYSTEM PRIVATE ${TANDEM_JNI_INCLUDE_DIR} ${TANDEM_JNI_INCLUDE_DIR}/linux)
target_link_libraries(tandem_jni PRIVATE tandem tandem_options Boost::headers)
# The older kind of search path also serves the dependencies' dependencies, and comes before LD_LIBRARY_PATH.
target_link_options(tandem_jni PRIVATE LINKER:--disable-new-dtags)
# The JVM unloads the library with its class loader, but OpenMP's threads and the registered callbacks outlive that.
target_link_options(tandem_jni PRIVATE LINKER:-z,nodelete)

tandem_add_generator(write_java_ops generator/write_ops.cpp generator/chainedOps.cpp generator/javadoc.cpp)
set(generated Ops.java ChainedOps.java)
add_custom_command(OUTPUT ${generated} COMMAND write_java_ops ${generated} DEPENDS write_java_ops tandem)

set(TANDEM_JAR ${PROJECT_BINARY_DIR}/tandem.jar CACHE INTERNAL "")
# The jars use JSpecify's annotations, which tools know by their names. Declaring them here saves a download, and with
# -implicit:none they are read but not compiled.
set(TANDEM_JAVA_ANNOTATIONS ${CMAKE_CURRENT_SOURCE_DIR}/annotations CACHE INTERNAL "")
set(TANDEM_JAVAC ${Java_JAVAC_EXECUTABLE} --release 17 -encoding UTF-8 -g -Xlint:all -Xdoclint:all,-missing
  $<IF:$<BOOL:${TANDEM_WERROR}>,-Werror,-Xlint> CACHE INTERNAL "")

# A target that compiles programs which use the jar, into the folder `classes`. CLASS_PATH starts with a colon.
function(tandem_add_java_classes target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" CLASS_PATH SOURCES)
  add_custom_command(OUTPUT classes.stamp VERBATIM DEPENDS ${given_SOURCES} ${TANDEM_JAR} tandem_jar
    COMMAND ${CMAKE_COMMAND} -E rm -rf classes
    COMMAND ${TANDEM_JAVAC} -cp ${TANDEM_JAR}${given_CLASS_PATH} -d classes ${given_SOURCES}
    COMMAND ${CMAKE_COMMAND} -E touch classes.stamp)
  add_custom_target(${target} ALL DEPENDS classes.stamp)
endfunction()

set(libraries tandem_jni tandem tandem_blas tandem_nd4j)
if(TANDEM_HAS_CUDA)
  list(APPEND libraries tandem_cuda)
endif()
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE libraryFiles)
string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})

include(Artifact.cmake)
tandem_describe_jar(tandem NAME Tandem DESCRIPTION ${PROJECT_DESCRIPTION} PACKAGE org.tandemnd GENERATED ${generated}
  AFTER tandem_jar)

file(GLOB sources CONFIGURE_DEPENDS src/org/tandemnd/*.java)
add_custom_command(OUTPUT ${TANDEM_JAR} VERBATIM DEPENDS ${sources} ${generated} ${libraries} stageLibraries.cmake pom.xml
  ${PROJECT_SOURCE_DIR}/NOTICE ${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake ${TANDEM_BUNDLE_SCRIPT}
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  # Joining strings through invokedynamic would slow the start.
  COMMAND ${TANDEM_JAVAC} -XDstringConcat=inline -parameters -sourcepath ${TANDEM_JAVA_ANNOTATIONS} -implicit:none
    -d classes ${sources} ${generated}
  COMMAND ${CMAKE_COMMAND} "-DLIBRARIES=${libraryFiles}" -DFOLDER=classes/org/tandemnd/lib/Linux-${architecture}
    -DVERSION=${PROJECT_VERSION} -DBUNDLE_SCRIPT=${TANDEM_BUNDLE_SCRIPT} -DSTRIP=${CMAKE_STRIP}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/stageLibraries.cmake
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${TANDEM_JAR} --manifest manifest -C meta . -C classes .)
add_custom_target(tandem_jar ALL DEPENDS ${TANDEM_JAR})

if(TANDEM_BUILD_TESTS)
  add_subdirectory(tests)
endif()

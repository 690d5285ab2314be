set(junit "")
foreach(name IN ITEMS junit-platform-console junit-platform-reporting junit-jupiter-api junit-jupiter-engine opentest4j)
  find_file(TANDEM_JAR_${name} ${name}.jar HINTS ENV JUNIT_HOME PATHS /usr/share/java REQUIRED)
  string(APPEND junit ":${TANDEM_JAR_${name}}")
endforeach()
string(SUBSTRING ${junit} 1 -1 jars)
set(TANDEM_JUNIT_CLASS_PATH ${jars} CACHE INTERNAL "")

add_executable(founding_ops founding_ops.cpp)
target_link_libraries(founding_ops PRIVATE Tandem::tandem tandem_options)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(REMOVE_ITEM pages ${PROJECT_SOURCE_DIR}/docs/spark.md)
set(script ${PROJECT_SOURCE_DIR}/tests_cpu/docExamples.cmake)
add_custom_command(OUTPUT DocsTest.java VERBATIM DEPENDS ${script} ${pages}
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DLANGUAGE=java -DOUTPUT=DocsTest.java -P ${script})

file(GLOB tests CONFIGURE_DEPENDS org/tandemnd/tests/*.java)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/java/*.java)
tandem_add_java_classes(java_tests CLASS_PATH :${TANDEM_JAR_junit-jupiter-api} SOURCES ${tests} ${CMAKE_CURRENT_BINARY_DIR}/DocsTest.java
  ${examples})

# Each class runs in a JVM of its own, and fails on any complaint of -Xcheck:jni.
function(tandem_add_java_test class side device)
  add_test(NAME Java.${class}.${side} COMMAND ${Java_JAVA_EXECUTABLE} -Xcheck:jni ${ARGN}
    -Dtest.build=${PROJECT_BINARY_DIR} -cp ${TANDEM_JAR}:${CMAKE_CURRENT_BINARY_DIR}/classes${junit}
    org.junit.platform.console.ConsoleLauncher --disable-banner --disable-ansi-colors --fail-if-no-tests
    --select-class org.tandemnd.tests.${class}Test)
  set_tests_properties(Java.${class}.${side} PROPERTIES FAIL_REGULAR_EXPRESSION "WARNING|Warning|FATAL ERROR" TIMEOUT 900
    ENVIRONMENT "TANDEM_DEVICE=${device};TANDEM_CUDA_BACKEND=$<TARGET_FILE:tandem_cuda_emulator>;LC_ALL=C.UTF-8")
endfunction()

foreach(class IN ITEMS Array Everyday Networks Compiled Values Buffer Ops Tape Lifetime Threads LargeArray)
  tandem_add_java_test(${class} OnTheCpu cpu)
  tandem_add_java_test(${class} OnTheEmulator cuda)
endforeach()
tandem_add_java_test(Garbage OnTheCpu cpu -Xmx32m)
tandem_add_java_test(Garbage OnTheEmulator cuda -Xmx32m)
tandem_add_java_test(Garbage WithoutExplicitGc cpu -Xmx32m -XX:+DisableExplicitGC)
tandem_add_java_test(Device OnTheEmulator cpu)
tandem_add_java_test(Embedding OnTheEmulator cpu)
tandem_add_java_test(Dlpack OnTheEmulator cpu)
tandem_add_java_test(Jar OnTheCpu cpu)
tandem_add_java_test(Cache OnTheCpu cpu)
tandem_add_java_test(Artifact OnTheCpu cpu)
tandem_add_java_test(Docs OnTheCpu cpu)
set_tests_properties(Java.Docs.OnTheCpu PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Python's tests run the other, as they make its data.
list(FILTER examples INCLUDE REGEX Dirichlet)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  add_test(NAME Java.${name} COMMAND ${Java_JAVA_EXECUTABLE} -cp ${TANDEM_JAR} ${example})
  set_tests_properties(Java.${name} PROPERTIES ENVIRONMENT TANDEM_DEVICE=cpu PASS_REGULAR_EXPRESSION "sum of alpha: 4.06972[89]")
endforeach()

add_test(NAME Installed.jar COMMAND ${PROJECT_SOURCE_DIR}/tests_cpu/installed/check.sh jar ${PROJECT_BINARY_DIR})

# tandem-spark.jar, and the programs that use it, in the top build folder. TANDEM_SPARK_HOME has Spark's jars.
if(NOT TARGET tandem_jar)
  message(FATAL_ERROR "tandem-spark.jar needs tandem.jar")
endif()
file(GLOB jars ${TANDEM_SPARK_HOME}/jars/*.jar)
list(JOIN jars : classPath)
find_package(Java 17 COMPONENTS Development QUIET)
set(sparkJar ${PROJECT_BINARY_DIR}/tandem-spark.jar)

# Some of Spark's jars name others, and annotations, that it does not ship.
function(tandem_add_spark_jar target jar)
  cmake_parse_arguments(PARSE_ARGV 2 given "" CLASS_PATH "SOURCES;DEPENDS;JAR_OPTIONS")
  add_custom_command(OUTPUT ${jar} VERBATIM DEPENDS ${given_SOURCES} ${TANDEM_JAR} tandem_jar ${given_DEPENDS}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${target}_classes
    COMMAND ${TANDEM_JAVAC} -Xlint:-path,-classfile -proc:none -parameters
      -sourcepath ${TANDEM_JAVA_ANNOTATIONS} -implicit:none
      -cp ${TANDEM_JAR}:${classPath}${given_CLASS_PATH} -d ${target}_classes ${given_SOURCES}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${jar} ${given_JAR_OPTIONS} -C ${target}_classes .)
  add_custom_target(${target} ALL DEPENDS ${jar})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS src/org/tandemnd/spark/*.java)
tandem_add_spark_jar(spark_jar ${sparkJar} SOURCES ${sources} JAR_OPTIONS --manifest manifest -C meta .
  DEPENDS ${PROJECT_BINARY_DIR}/tandem-spark.pom)

if(NOT classPath MATCHES "/(spark-sql_[0-9.]+)-([^:/]+)[.]jar")
  message(FATAL_ERROR "${TANDEM_SPARK_HOME}/jars has no jar of spark-sql")
endif()
tandem_describe_jar(tandem-spark NAME "Tandem for Spark" DESCRIPTION "Tandem's arrays, spread over an Apache Spark cluster"
  PACKAGE org.tandemnd.spark CLASS_PATH :${TANDEM_JAR}:${classPath} AFTER tandem_jar
  DEPENDENCIES org.tandemnd:tandem:${PROJECT_VERSION}:compile org.apache.spark:${CMAKE_MATCH_1}:${CMAKE_MATCH_2}:provided)

set(examples ${PROJECT_BINARY_DIR}/tandem-spark-examples.jar)
tandem_add_spark_jar(spark_examples ${examples} CLASS_PATH :${sparkJar} DEPENDS ${sparkJar} spark_jar
  SOURCES ${PROJECT_SOURCE_DIR}/examples/spark/DirichletOnSpark.java ${PROJECT_SOURCE_DIR}/bench/SparkScaling.java
    ${PROJECT_SOURCE_DIR}/bench/SparkFit.java)

if(TANDEM_BUILD_TESTS)
  set(tests ${CMAKE_CURRENT_BINARY_DIR}/tests.jar)
  file(GLOB sources CONFIGURE_DEPENDS tests/org/tandemnd/spark/tests/*.java)
  set(page ${PROJECT_SOURCE_DIR}/docs/spark.md)
  set(script ${PROJECT_SOURCE_DIR}/tests_cpu/docExamples.cmake)
  add_custom_command(OUTPUT DocsTest.java VERBATIM DEPENDS ${script} ${page}
    COMMAND ${CMAKE_COMMAND} -DPAGES=${page} -DLANGUAGE=spark -DOUTPUT=DocsTest.java -P ${script})
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/DocsTest.java)
  tandem_add_spark_jar(spark_tests ${tests} CLASS_PATH :${sparkJar}:${TANDEM_JAR_junit-jupiter-api}
    DEPENDS ${sparkJar} spark_examples tandem_cuda_emulator SOURCES ${sources})

  function(tandem_add_spark_test name)
    add_test(NAME Spark.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/submit.sh ${PROJECT_BINARY_DIR} ,${examples}
      --driver-class-path ${TANDEM_JUNIT_CLASS_PATH} --conf spark.executor.extraClassPath=${TANDEM_JUNIT_CLASS_PATH}
      ${ARGN} --class org.junit.platform.console.ConsoleLauncher ${tests}
      --disable-banner --disable-ansi-colors --fail-if-no-tests --select-class org.tandemnd.spark.tests.${name}Test)
    set_tests_properties(Spark.${name} PROPERTIES LABELS spark RUN_SERIAL ON TIMEOUT 900
      ENVIRONMENT "SPARK_HOME=${TANDEM_SPARK_HOME};LC_ALL=C.UTF-8")
  endfunction()
  tandem_add_spark_test(DistributedArray)
  tandem_add_spark_test(Kryo --conf spark.serializer=org.apache.spark.serializer.KryoSerializer
    --conf spark.kryo.registrator=org.tandemnd.spark.TandemRegistrator)
  tandem_add_spark_test(Iteration --conf spark.locality.wait=10min --conf spark.tandem.residentMemory=1m
    --conf spark.worker.resourcesFile=${CMAKE_CURRENT_SOURCE_DIR}/tests/gpus.json --conf spark.worker.resource.gpu.amount=1
    --conf spark.executor.resource.gpu.amount=1 --conf spark.task.resource.gpu.amount=1
    --conf spark.executorEnv.TANDEM_CUDA_BACKEND=$<TARGET_FILE:tandem_cuda_emulator>)
  tandem_add_spark_test(Example)
  tandem_add_spark_test(Docs)
endif()

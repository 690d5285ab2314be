# What Maven and the module system want beside a jar's classes.
#
# It writes ARTIFACT.pom in the top build folder, and in the current one the file `manifest` and the folder `meta` for
# the jar. A target ARTIFACT_docs makes the jars of sources and of Javadoc from the folder `src` and the GENERATED files.
# Each of the DEPENDENCIES is GROUP:ARTIFACT:VERSION:SCOPE. The module has the name of the PACKAGE.
function(tandem_describe_jar artifact)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "NAME;DESCRIPTION;PACKAGE;CLASS_PATH" "DEPENDENCIES;GENERATED;AFTER")
  list(TRANSFORM given_DEPENDENCIES REPLACE "(.+):(.+):(.+):(.+)" [[    <dependency>
      <groupId>\1</groupId>
      <artifactId>\2</artifactId>
      <version>\3</version>
      <scope>\4</scope>
    </dependency>
]])
  list(JOIN given_DEPENDENCIES "" dependencies)
  set(prefix ${PROJECT_BINARY_DIR}/${artifact})
  configure_file(${PROJECT_SOURCE_DIR}/java/pom.xml ${prefix}.pom @ONLY)
  configure_file(${PROJECT_SOURCE_DIR}/java/pom.xml meta/META-INF/maven/org.tandemnd/${artifact}/pom.xml @ONLY)
  configure_file(${PROJECT_SOURCE_DIR}/NOTICE meta/META-INF/NOTICE COPYONLY)
  configure_file(${PROJECT_SOURCE_DIR}/LICENSE meta/META-INF/LICENSE COPYONLY)
  file(CONFIGURE OUTPUT manifest
    CONTENT "Automatic-Module-Name: ${given_PACKAGE}\nImplementation-Version: ${PROJECT_VERSION}\n")

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
  string(REPLACE . / packageFolder ${given_PACKAGE})
  add_custom_command(OUTPUT ${prefix}-sources.jar ${prefix}-javadoc.jar VERBATIM
    DEPENDS ${sources} ${given_GENERATED} ${given_AFTER}
    COMMAND ${CMAKE_COMMAND} -E rm -rf sources javadoc
    COMMAND ${CMAKE_COMMAND} -E make_directory sources/${packageFolder}
    COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${given_GENERATED} sources/${packageFolder}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${prefix}-sources.jar -C sources .
    COMMAND ${Java_JAVADOC_EXECUTABLE} -quiet -notimestamp -encoding UTF-8 -Xdoclint:all,-missing -d javadoc
      -windowtitle "${given_NAME} ${PROJECT_VERSION}" -sourcepath sources:${TANDEM_JAVA_ANNOTATIONS}
      -cp sources${given_CLASS_PATH} ${given_PACKAGE}
    COMMAND ${Java_JAR_EXECUTABLE} --create --file ${prefix}-javadoc.jar -C javadoc .)
  add_custom_target(${artifact}_docs ALL DEPENDS ${prefix}-sources.jar ${prefix}-javadoc.jar)
endfunction()

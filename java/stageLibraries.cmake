# Copies LIBRARIES, and what they need beyond the C and C++ runtimes, into FOLDER, with an index of the names.
file(GET_RUNTIME_DEPENDENCIES MODULES ${LIBRARIES} RESOLVED_DEPENDENCIES_VAR dependencies
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|tandem)\\.so")
file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
foreach(library IN LISTS LIBRARIES dependencies)
  cmake_path(GET library FILENAME name)
  execute_process(COMMAND ${STRIP} --strip-unneeded -o ${FOLDER}/${name} ${library} COMMAND_ERROR_IS_FATAL ANY)
  file(APPEND ${FOLDER}/index "${name}\n")
endforeach()

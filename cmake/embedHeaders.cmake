# Writes OUTPUT, a list of {path, contents} for each of HEADERS, which are relative to the root folder. NVRTC finds a
# header only by the name that it is given, so each include of a neighbour is spelt out.
set(list "")
foreach(header IN LISTS HEADERS)
  file(READ ${header} text)
  string(REGEX REPLACE "^include/" "tandem/" path ${header})
  cmake_path(GET path PARENT_PATH folder)
  string(REGEX REPLACE "#include \"([^/\"]+)\"" "#include \"${folder}/\\1\"" text "${text}")
  string(APPEND list "{\"${path}\", R\"header(${text})header\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${list}")

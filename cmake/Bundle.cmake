# Makes the libraries in `folder` need nothing but the C and C++ runtimes, by copying the rest into its `subfolder`.
#
# A process has one library of each name. The copies therefore get names of their own, or they would stand in for the
# program's own OpenSSL or BLAS. OpenMP's runtime keeps its name, as two teams of threads would compete.
function(tandem_bundle folder subfolder strip)
  find_program(patchelf patchelf REQUIRED)
  macro(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
  endmacro()
  file(GLOB libraries ${folder}/libtandem*.so)
  file(GET_RUNTIME_DEPENDENCIES MODULES ${libraries} RESOLVED_DEPENDENCIES_VAR dependencies
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|tandem)\\.so")
  run(${strip} --strip-unneeded ${libraries})
  file(MAKE_DIRECTORY ${folder}/${subfolder})
  foreach(dependency IN LISTS dependencies)
    cmake_path(GET dependency FILENAME name)
    set(ownName ${name})
    if(NOT name MATCHES "^libg?omp")
      string(REGEX REPLACE "^lib" "libtnd-" ownName ${name})
      list(APPEND renames --replace-needed ${name} ${ownName})
    endif()
    set(copy ${folder}/${subfolder}/${ownName})
    run(${strip} --strip-unneeded -o ${copy} ${dependency})
    run(${patchelf} --set-soname ${ownName} ${copy})
    list(APPEND libraries ${copy})
  endforeach()
  foreach(library IN LISTS libraries)
    run(${patchelf} ${renames} ${library})
    # The CUDA back end keeps its path to the toolkit.
    if(NOT library MATCHES "tandem_cuda[.]so$")
      run(${patchelf} --force-rpath --set-rpath "$ORIGIN/${subfolder}:$ORIGIN" ${library})
    endif()
  endforeach()
endfunction()

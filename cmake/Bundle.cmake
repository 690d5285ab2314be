# Sets `result` to the OpenBLAS that packages carry. The system's may be old: 0.3.21 takes its SSE3 kernels on several recent
# processors. So on x86-64 it is conda-forge's build with OpenMP.
function(tandem_recent_openblas result)
  set(folder ${TANDEM_DOWNLOADS}/openblas-0.3.33)
  if(TANDEM_BUNDLED_OPENBLAS)
    set(${result} ${TANDEM_BUNDLED_OPENBLAS} PARENT_SCOPE)
  elseif(TANDEM_PROCESSOR STREQUAL x86_64)
    file(LOCK ${folder} DIRECTORY GUARD FUNCTION)
    if(NOT EXISTS ${folder}/unpacked)
      message(STATUS "Downloading OpenBLAS; -DTANDEM_BUNDLED_OPENBLAS=FILE names a copy to take instead")
      file(DOWNLOAD https://conda.anaconda.org/conda-forge/linux-64/libopenblas-0.3.33-openmp_hd680484_0.conda
        ${folder}/package.zip TLS_VERIFY ON INACTIVITY_TIMEOUT 120
        EXPECTED_HASH SHA256=f046726a8d8fcbaf350b5bd053add16c99abff0c47326c9c6c26ae188668725b)
      file(ARCHIVE_EXTRACT INPUT ${folder}/package.zip DESTINATION ${folder})
      file(GLOB contents ${folder}/pkg-*.tar.zst)
      file(ARCHIVE_EXTRACT INPUT ${contents} DESTINATION ${folder})
      file(TOUCH ${folder}/unpacked)
    endif()
    set(${result} ${folder}/lib/libopenblas.so.0 PARENT_SCOPE)
  endif()
endfunction()

# Makes the libraries in `folder` need nothing but the C and C++ runtimes, by copying the rest into its `subfolder`.
#
# A process has one library of each name. The copies therefore get names of their own, or they would stand in for the
# program's own OpenSSL or BLAS. OpenMP's runtime keeps its name, as two teams of threads would compete.
function(tandem_bundle folder subfolder strip)
  find_program(patchelf patchelf REQUIRED)
  macro(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
  endmacro()
  file(GLOB libraries ${folder}/libtandem.so.* ${folder}/libtandem_*.so)
  file(GET_RUNTIME_DEPENDENCIES MODULES ${libraries} RESOLVED_DEPENDENCIES_VAR dependencies
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|tandem)\\.so")
  run(${strip} --strip-unneeded ${libraries})
  file(MAKE_DIRECTORY ${folder}/${subfolder})
  foreach(dependency IN LISTS dependencies)
    cmake_path(GET dependency FILENAME name)
    if(name MATCHES "^libopenblas")
      tandem_recent_openblas(dependency)
    endif()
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

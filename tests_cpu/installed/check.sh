#!/usr/bin/env bash
# Takes Tandem into an empty folder as users do, and runs a program on it. Usage: check.sh WAY BUILD_FOLDER
# The ways after `exports` build the library again, from the sources or from the branch main.
set -euo pipefail
way=$1
build=$(realpath "$2")
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(realpath "$here/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$here" user

with_cmake() {
  cmake -S user -B built -G Ninja "$@" >/dev/null
  cmake --build built --parallel "$(nproc)" >/dev/null
  built/founding_ops
}

# Fails, and lists them, if a library needs more of the system than the C and C++ runtimes, and any library named second.
needs_only_runtimes() {
  ldd "$1" >needed
  ! grep -Ev "=> $work/|vdso|ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+${2:+|$2})\.so" needed
}

# Fails, and lists them, if a binary in the folder searches the working directory, or a path that is relative to it.
has_safe_search_paths() {
  local file count=0
  while read -r file; do
    [[ $(head -c 4 "$file" | tr -d '\0') == $'\x7fELF' ]] || continue
    count=$((count + 1))
    readelf --dynamic "$file" | sed -nE 's/.*\((RPATH|RUNPATH)\).*\[(.*)\]$/\2/p' | tr : '\n' >entries
    # shellcheck disable=SC2016
    if grep -Env '^(/|\$ORIGIN(/|$))' entries; then
      echo "$file searches the working directory"
      return 1
    fi
  done < <(find "$@" -type f)
  [[ $count -gt 0 ]]
}

with_pip() {
  "${PYTHON:-python3}" -m venv venv
  venv/bin/pip install --quiet "$@"
  has_safe_search_paths venv/lib/*/site-packages/tandem*
  venv/bin/python -c 'import tandem as t
x = t.ops.logspace(0, 2, 3)
assert abs(t.special.digamma(x)[0] + 0.57721566) < 1e-7 and t.ops.multiply_bp(x, 2.0, 1)[1] == 111
assert t.linalg.eigvalsh(t.eye(200)).sum() == 200 and t.call("nd4j.divide", t.asarray(7), t.asarray(2)) == 3
print("The founding ops are right.")'
}

case $way in
  install)
    cmake --install "$build" --prefix first >/dev/null
    mv first prefix
    has_safe_search_paths prefix "$build/lib"
    with_cmake -DCMAKE_PREFIX_PATH="$work/prefix"
    PKG_CONFIG_PATH=$(dirname "$(find prefix -name tandem.pc)")
    export PKG_CONFIG_PATH
    read -ra flags < <(pkg-config --cflags --libs tandem)
    c++ -std=c++20 user/founding_ops.cpp "${flags[@]}"
    LD_LIBRARY_PATH=$(pkg-config --variable=libdir tandem) ./a.out
    ;;
  archive)
    cpack --config "$build/CPackConfig.cmake" -B packed >/dev/null
    tar xzf packed/tandem-*.tar.gz
    with_cmake -DCMAKE_PREFIX_PATH="$(realpath tandem-*)"
    needs_only_runtimes built/founding_ops
    has_safe_search_paths tandem-*
    ;;
  examples)
    # The folder's name has a space, as users' folders do.
    cmake --install "$build" --prefix "the prefix" >/dev/null
    cp -r "$root/examples/user_op" "$root/examples/host" .
    for example in user_op host; do
      cmake -S "$example" -B "$example/built" -G Ninja -DCMAKE_PREFIX_PATH="$work/the prefix" >/dev/null
      cmake --build "$example/built" --parallel "$(nproc)" >log || { cat log && exit 1; }
    done
    unset TANDEM_DEVICE TANDEM_CUDA_BACKEND
    user_op/built/user_op | tee report
    [[ $(grep -c "are right, .* and on Tandem's CUDA emulator" report) == 2 ]] && ! grep 'device kernel' report || exit 1
    TANDEM_CUDA_BACKEND=$(find "$work/the prefix" -name libtandem_cuda_emulator.so) host/built/arena | tee report
    grep -qx '10 launches, 1 upload of 4096 bytes, 1 download of 4096 bytes, 0 wrong results' report
    ;;
  jar)
    cmake -E tar xf "$build/tandem.jar"
    has_safe_search_paths org
    ;;
  paths) has_safe_search_paths "$build" ;;
  exports)
    names() { nm --dynamic --demangle "$@" | cut -c 20- | sort -u; }
    names --defined-only "$build/lib/libtandem.so" | grep -Ev '^(tnd_|(void |(typeinfo|typeinfo name|vtable) for )?tandem::)' && exit 1
    # An internal name is exported only if the back end or the Python module uses it.
    comm -23 <(names --defined-only "$build/lib/libtandem.so" | grep -E '^(void )?tandem::internal') \
      <(names --undefined-only "$build/lib/libtandem_cuda_emulator.so" "$build"/python/tandem/_core*.so) | grep . && exit 1
    echo "Only the public API and what Tandem's other libraries use are exported."
    ;;
  subdirectory) with_cmake -DTANDEM_SOURCE="$root" "${@:3}" ;;
  fetch) with_cmake -DTANDEM_SOURCE="file://$root" -DFETCH=ON "${@:3}" ;;
  wheel)
    with_pip --no-index --find-links "$build/../packages" tandem-nd
    # Every manylinux system has zlib.
    needs_only_runtimes venv/lib/*/site-packages/tandem/_core.*.so z
    ;;
  git) with_pip "git+file://$root@main" "${@:3}" ;;
  *) exit 2 ;;
esac

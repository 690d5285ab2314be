# shellcheck shell=bash disable=SC2154
# The commands of ./dev that make things for other machines. The caller sets $root and $build.

# A manylinux wheel in build/packages, with the OpenBLAS that the jar's build downloaded. Usage: make_wheel VENV [PIP OPTIONS]
make_wheel() {
  need_venv packaging tools/packaging
  local plain=$root/build/plain-wheel tools=$root/build/packaging-venv/bin launcher
  launcher=$(command -v ccache || true)
  rm -rf "$plain"
  CMAKE_CXX_COMPILER_LAUNCHER=$launcher CMAKE_CUDA_COMPILER_LAUNCHER=$launcher \
    "$root/build/$1-venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$plain" "$root" "${@:2}" \
    --config-settings build-dir=build/wheel --config-settings cmake.define.TANDEM_WERROR="${TANDEM_WERROR:-OFF}" \
    --config-settings cmake.define.TANDEM_BUNDLED_OPENBLAS="$(compgen -G "$build/downloads/*/lib/libopenblas.so.0" | tail -1)"
  PATH=$tools:$PATH auditwheel repair --exclude libgomp.so.1 --wheel-dir "$root/build/packages" "$plain"/*.whl >&2
}

make_packages() {
  need_java
  need_packages python3-dev
  need_venv python
  need_abi3_venv
  configure -DTANDEM_CUDA_COMMON_CARDS=ON
  make_targets all
  cpack --config "$build/CPackConfig.cmake" -B "$root/build/packages" >&2
  cp "$build"/tandem{.jar,.pom,-sources.jar,-javadoc.jar} "$root/build/packages"
  # Python 3.11 needs a wheel of its own, and the other serves every later version.
  make_wheel python --config-settings cmake.define.TANDEM_CUDA_COMMON_CARDS=ON
  make_wheel abi3 --config-settings cmake.define.TANDEM_CUDA_COMMON_CARDS=ON
  ls "$root"/build/packages/tandem*
}

# Each package goes in a folder of its name, which `run` uses only if the host lacks it.
add_spare_packages() {
  local name folder
  for name in numpy pytest safetensors; do
    folder=$root/build/spare/$name
    [[ $folder -nt $root/python/requirements.txt ]] ||
      "$root/build/abi3-venv/bin/pip" install --quiet --upgrade --no-compile --only-binary :all: --python-version 3.12 \
        --target "$folder" "$(grep "^$name==" "$root/python/requirements.txt")" >&2
  done
  cp -r "$root/build/spare" "$1"
  find "$1/spare" -type d -name tests -prune -exec rm -r {} +
}

make_gpu_bundle() {
  need_abi3_venv
  configure_with_tests -DPython_EXECUTABLE="$root/build/abi3-venv/bin/python"
  if ! grep -q '^build tandem_cuda:' "$build/build.ninja"; then
    echo "./dev: gpu-bundle needs nvcc from CUDA 12 or newer" >&2
    exit 1
  fi
  local bundle=$root/build/tandem-gpu programs=(tests_cuda dirichlet_fit kmeans user_op user_ops cuda_idioms arena minilm digits) file
  make_targets "${programs[@]}" tandem_python
  rm -rf "$bundle"
  mkdir -p "$bundle"/{bin,lib,runtime,bench,python/tandem,python/tests,docs}
  cp "${programs[@]/#/$build/bin/}" "$bundle/bin"
  cp "$build"/lib/libtandem.so.* "$build"/lib/lib{tandem_{blas,nd4j,cuda,cuda_emulator},test_kernels{,_emulated}}.so "$bundle/lib"
  cmake -DFOLDER="$bundle/lib" -DBUILD="$build" -P "$root/cmake/bundleFolder.cmake"
  cp -L "$build"/python/tandem/{*.py,*.pyi,_core.abi3.so} "$bundle/python/tandem"
  for file in "$bundle"/bin/* "$bundle"/lib/libtest_* "$bundle/python/tandem/_core.abi3.so"; do
    strip --strip-unneeded "$file"
    patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to "${file%/*}" "$bundle/lib")" "$file"
  done
  cp "$(c++ -print-file-name=libstdc++.so.6)" "$(c++ -print-file-name=libgcc_s.so.1)" "$bundle/runtime"
  add_spare_packages "$bundle"
  cp "$root"/python/tests/*.py "$bundle/python/tests"
  cp -r "$root/examples" "$bundle"
  cp "$root"/docs/*.md "$bundle/docs"
  cp "$root"/{README.md,LICENSE,NOTICE} "$bundle"
  cp "$root"/bench/gpu*.py "$bundle/bench"
  cp "$root/tools/gpu_bundle_run.py" "$bundle/run"
  "$root/tests_cpu/installed/check.sh" paths "$bundle"
  tar -C "$root/build" -czf "$bundle.tar.gz" tandem-gpu
  echo "Made build/tandem-gpu.tar.gz ($(du -h "$bundle.tar.gz" | cut -f1)). On the GPU host: tar xzf tandem-gpu.tar.gz && tandem-gpu/run quick"
}

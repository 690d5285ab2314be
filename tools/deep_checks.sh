# shellcheck shell=bash disable=SC2154
# The checks of ./dev that need builds of their own, and take too long for CI.

# Builds these targets with Clang and a sanitizer, in build/SANITIZER.
make_sanitized() {
  need_packages "${build_packages[@]}" "${test_packages[@]}" clang-19 libclang-rt-19-dev libomp-19-dev llvm-19
  cmake -S "$root" -B "$root/build/$1" -G Ninja --log-level=WARNING -DTANDEM_SANITIZE="$1" -DTANDEM_BUILD_TESTS=ON \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" \
    -DTANDEM_BUILD_CUDA=OFF -DTANDEM_BUILD_JAVA=OFF >/dev/null
  cmake --build "$root/build/$1" --parallel "$(nproc)" --target "${@:2}" >&2
}

# Runs a GoogleTest program as one shard for each processor.
run_in_shards() {
  seq 0 $(($(nproc) - 1)) | GTEST_TOTAL_SHARDS=$(nproc) OMP_WAIT_POLICY=passive \
    xargs -P 0 -I {} env GTEST_SHARD_INDEX={} "$@" --gtest_brief=1
}

# The suites of C, the CPU and the emulator under a sanitizer, with a filter for each of the last two.
run_sanitized() {
  make_sanitized "$1" c_abi tests_cpu tests_cuda
  export TANDEM_DEVICE=cpu TANDEM_CUDA_BACKEND=$root/build/$1/lib/libtandem_cuda_emulator.so
  "$root/build/$1/bin/c_abi"
  run_in_shards "$root/build/$1/bin/tests_cpu" --gtest_filter="$2"
  run_in_shards "$root/build/$1/bin/tests_cuda" --gtest_filter="$3"
}

run_sanitizers() {
  [[ ${1:-thread} =~ ^(address|thread)$ ]] || { echo "./dev: the sanitizers are address and thread, not '$1'" >&2 && exit 2; }
  need_packages llvm-19
  if [[ ${1:-} != address ]]; then
    # Archer tells the sanitizer of OpenMP's barriers.
    OMP_TOOL_LIBRARIES=$(llvm-config-19 --libdir)/libarcher.so \
      TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:ignore_noninstrumented_modules=1 \
      run_sanitized thread "${2:-*Threads*:*misuseOfATape*}" "${2:-Protocol.*:*OnThreads*}"
  fi
  if [[ ${1:-} != thread ]]; then
    # The emulator's fibers switch stacks unseen.
    ASAN_OPTIONS=detect_stack_use_after_return=0 LSAN_OPTIONS=suppressions=$root/tests_cpu/known_leaks.txt \
      run_sanitized address "${2:-*}" "${2:-*}"
  fi
}

run_fuzzer() {
  local name=${1:?./dev fuzz takes one of: files, shapeInfo, einsum, index, ops, compile}
  make_sanitized address "fuzz_$name"
  local corpus=$root/build/address/corpus/$name
  mkdir -p "$corpus"
  OMP_NUM_THREADS=1 "$root/build/address/bin/fuzz_$name" -max_total_time="${2:-600}" -timeout=10 -max_len=256 \
    -artifact_prefix="$corpus-" "$corpus"
}

# Unpacks Debian's AArch64 packages into a folder, and leaves the system's own state alone.
need_aarch64_root() {
  [[ -d $1 ]] && return
  local state=$1.apt
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
  "${apt[@]}" update >&2
  "${apt[@]}" -y --download-only --no-install-recommends install libhwy-dev libsleef-dev libopenblas-openmp-dev \
    libzip-dev libcsv-dev libboost-dev librandom123-dev nlohmann-json3-dev >&2
  # The cross compiler has the C library's headers, which must not be mixed with another release's.
  rm -f "$state"/archives/{libc6-dev,linux-libc-dev}_*.deb
  for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$state/root"; done
  mv "$state/root" "$1"
}

compare_with_aarch64() {
  need_packages g++-aarch64-linux-gnu qemu-user
  configure_with_tests
  make_targets result_bits
  local cross=$root/build/aarch64 system=$root/build/aarch64-root
  need_aarch64_root "$system"
  cmake -S "$root" -B "$cross" -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" \
    -DCMAKE_PREFIX_PATH="$system/usr" -DCMAKE_LIBRARY_PATH="$system/usr/lib/aarch64-linux-gnu/openblas-openmp" \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined \
    -DTANDEM_BUILD_CUDA=OFF -DTANDEM_BUILD_JAVA=OFF -DTANDEM_BUILD_EXAMPLES=OFF -DTANDEM_BUILD_EMULATOR=OFF >/dev/null
  cmake --build "$cross" --parallel "$(nproc)" --target result_bits >&2
  TANDEM_DEVICE=cpu "$build/bin/result_bits" >"$cross/native.txt"
  TANDEM_DEVICE=cpu qemu-aarch64 -L "$system" "$cross/bin/result_bits" >"$cross/emulated.txt"
  diff "$cross/native.txt" "$cross/emulated.txt"
  echo "All $(wc -l <"$cross/native.txt") results have the same bits."
}

# Usage: run_standard_suite CHECKOUT [PYTEST OPTIONS]
run_standard_suite() {
  if [[ ! -d ${1:-}/array_api_tests || ! -d $1/array-api/src ]]; then
    echo "./dev: name a folder from: git clone --recursive https://github.com/data-apis/array-api-tests" >&2
    exit 1
  fi
  local suite
  suite=$(realpath "$1")
  configure_with_python
  make_targets tandem_python
  ln -sfn "$suite" "$root/build/standard-suite"
  need_venv standard build/standard-suite
  cd "$suite" || exit
  ARRAY_API_TESTS_MODULE=tandem ARRAY_API_TESTS_VERSION=2025.12 PYTHONPATH=$build/python \
    "$root/build/standard-venv/bin/python" -m pytest array_api_tests --disable-deadline "${@:2}"
}

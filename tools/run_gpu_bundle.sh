#!/usr/bin/env bash
# Runs the CUDA tests, compute-sanitizer if it is installed, and the benchmark. Parts may be named: tests, sanitizer, bench.
# With --emulator first, it checks the bundle itself on a host that has no GPU.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")" || exit

if ldd bin/tests_cuda 2>&1 | grep -q 'not found'; then export LD_LIBRARY_PATH=$PWD/runtime${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}; fi
# A host without the toolkit has cuBLAS and cuSOLVER in PyTorch's packages.
wheels=$("${PYTHON:-python3}" -c 'import glob, nvidia; print(*glob.glob(nvidia.__path__[0] + "/*/lib"), sep=":")' 2>/dev/null)
[[ -z $wheels ]] || export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$wheels
emulated=()
if [[ ${1:-} == --emulator ]]; then
  shift
  emulated=(--emulator)
  export TANDEM_CUDA_BACKEND=$PWD/lib/libtandem_cuda_emulator.so
fi
[[ $# -gt 0 ]] || set -- tests sanitizer bench

# Without a device this says what is missing.
TANDEM_DEVICE=cuda bin/dirichlet_fit || exit

status=0
for part; do
  case $part in
    tests)
      bin/tests_cuda --gtest_brief=1 || status=1
      [[ ${#emulated[@]} -gt 0 ]] || TANDEM_DEVICE=cuda bin/user_op || status=1
      [[ ${#emulated[@]} -gt 0 ]] || TANDEM_DEVICE=cuda bin/kmeans || status=1
      ;;
    sanitizer)
      if [[ ${#emulated[@]} -gt 0 ]] || ! command -v compute-sanitizer >/dev/null; then
        echo "compute-sanitizer: skipped, as it needs a GPU and must be on PATH"
        continue
      fi
      for tool in memcheck racecheck; do
        compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
          bin/tests_cuda --gtest_brief=1 --gtest_filter='OnDevice.Random*:Cases/*:Matrices/*:Tapes/*:*BlocksStride*/add:*BlocksStride*/logspace:Protocol.*' || status=1
      done
      ;;
    bench) "${PYTHON:-python3}" bench/gpu.py "${emulated[@]}" || status=1 ;;
    *)
      echo "there is no part named '$part'" >&2
      status=2
      ;;
  esac
done
exit $status

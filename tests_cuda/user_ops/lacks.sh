#!/usr/bin/env bash
# What the emulator lacks must be a compile error that names it, at its own line. The arguments are the translator, and
# the compiler with its options.
set -euo pipefail
command=("$@")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Usage: is_refused WORDS CODE
is_refused() {
  printf '#define __CUDACC__\n#include <cuda_runtime.h>\n__global__ void k() {}\nvoid f() { k<<<1,\n1>>>(); }\n%s\n' "$2" \
    >"$work/lacks.cpp"
  if "${command[@]}" -o "$work/lacks.o" -c "$work/lacks.cpp" 2>"$work/errors" ||
    ! grep -q "error.*$1" "$work/errors" || ! grep -q lacks.cpp:6: "$work/errors"; then
    echo "no error names $1 in: $2"
    cat "$work/errors"
    return 1
  fi
}

is_refused cooperative_groups.h '#include <cooperative_groups.h>'
is_refused 'inline PTX' '__device__ void g() { asm volatile("exit;"); }'
is_refused __nanosleep '__device__ void g() { __nanosleep(1); }'
is_refused cudaMallocPitch 'void g(void** p, size_t* pitch) { cudaMallocPitch(p, pitch, 1, 1); }'
is_refused atomicAdd '__device__ void g(long* p) { atomicAdd(p, 1); }'

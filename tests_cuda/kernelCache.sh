#!/usr/bin/env bash
# A generated kernel is kept on disk, used again, and replaced if it is damaged. The argument is tests_cuda.
set -euxo pipefail
tests=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

run() { TANDEM_CACHE_DIR=$1 "$tests" --gtest_filter=Fused.OneKernelServesAlignedAndOffsetArrays; }

run "$folder/cache"
kernels=("$folder"/cache/*.tandem-kernel)
cp "${kernels[0]}" "$folder/whole"
inode=$(stat -c %i "${kernels[0]}")
run "$folder/cache"
[[ $(stat -c %i "${kernels[0]}") == "$inode" ]]

truncate -s -100 "${kernels[0]}"
run "$folder/cache"
cmp "${kernels[0]}" "$folder/whole"

# No folder can be made inside a file.
run "$folder/whole/cache"

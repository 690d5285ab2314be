// Watches the loads and stores of kernels. GCC reports each one to a function of ours, through the hooks that it has
// for the address sanitizer of an operating system. A build by Clang, or with a real sanitizer, is not watched.
//
// A load from the guard bytes of an allocation is always a fault. While the meter is on, accesses to allocations of
// 128 KiB or more are also counted, as a GPU would serve them:
// - The accesses that the lanes of a warp make at one place in the code, for the same time, are one request. Memory
//   serves it in sectors of 32 bytes, and Usage's requestedBytes over its sectorBytes is the share that is used.
// - A sector counts in movedBytes unless it is among the last 32 KiB that the block has read, or has written. That
//   stands for the L1 cache.
#pragma once

namespace tandem::emulator {

void setMetering(bool isOn);

/// The scheduler calls these. A lane of -1 says that no thread of a kernel is running.
void watchLane(int lane);
void startBlock();
/// Each lane of the running warp has come to a barrier, a shuffle or its end.
void endRoundOfWarp();
/// Returns whether a kernel has read out of bounds since the last call.
bool takeBadRead();

}  // namespace tandem::emulator

#include "tests_cuda/emulator/controls.h"

#include "tests_cuda/emulator/Machine.h"
#include "tests_cuda/emulator/meter.h"

using namespace tandem::emulator;

int64_t emulator_limit_allocations(int64_t count) {
  const std::scoped_lock lock(machine.mutex);
  return std::exchange(machine.allocationsLeft, count);
}

void emulator_limit_memory(int device, int64_t freeBytes) {
  const std::scoped_lock lock(machine.mutex);
  finishDevice(device);
  machine.pools.at(device).memory.leaveFree(freeBytes);
}

void emulator_set_mode(Mode mode) {
  const std::scoped_lock lock(machine.mutex);
  for (size_t device = 0; device < kCards.size(); ++device) finishDevice(static_cast<int>(device));
  machine.isDry = mode == Mode::DRY;
  setMetering(mode == Mode::METERED);
}

void emulator_usage(Usage* usage) {
  const std::scoped_lock lock(machine.mutex);
  *usage = machine.usage;
}

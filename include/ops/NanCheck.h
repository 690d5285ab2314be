#pragma once

#include <atomic>
#include <memory>

#include "../array/platform.h"

namespace tandem {

/// While it lives, an op of its thread throws NAN_RESULT if it makes a NaN that its inputs did not have. So does a
/// backward pass, which names the forward op. Each call then waits for its device. Any thread may destroy it.
class TND_API NanCheck {
 public:
  NanCheck();
  ~NanCheck();
  NanCheck(const NanCheck&) = delete;
  NanCheck& operator=(const NanCheck&) = delete;

 private:
  std::shared_ptr<std::atomic<bool>> isStopped_;
};

}  // namespace tandem

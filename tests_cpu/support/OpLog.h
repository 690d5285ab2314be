#pragma once

#include <tandem.h>

#include <sstream>
#include <string>
#include <vector>

namespace tandem::testing {

/// Lists each op and view of its thread when it is done, with the shape of its first result.
class OpLog final : public Interceptor {
 public:
  /// What the program itself did, and what its ops did inside.
  std::vector<std::string> outermost;
  std::vector<std::string> nested;

 private:
  void onCall(InterceptedCall& call) override {
    ++depth_;
    call.proceed();
    --depth_;
    add(call.op().name(), call.context().output(0));
  }

  void onView(const NDArray& /*base*/, const NDArray& view) override { add("view", view); }

  void add(const std::string& name, const NDArray& result) {
    std::ostringstream line;
    line << name << ' ' << result.shape();
    (depth_ == 0 ? outermost : nested).push_back(line.str());
  }

  int depth_ = 0;
};

}  // namespace tandem::testing

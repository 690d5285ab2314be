#pragma once

#include <tandem/ops/OpDeclaration.h>

#include <new>

namespace tandem::internal {

/// An Error whose message begins with an op's name.
struct OpError : Error {
  OpError(const OpDeclaration& failed, Status status, const char* cause)
      : Error(status, failed.name + ": " + cause), op(&failed) {}

  const OpDeclaration* op;
};

/// Runs `action`, and throws any failure as an Error that begins with the op's name. An op that calls itself is named
/// once.
template <class Action>
auto nameErrors(const OpDeclaration& op, const Action& action) {
  try {
    return action();
  } catch (const OpError& error) {
    if (error.op == &op) throw;
    throw OpError(op, error.status(), error.what());
  } catch (const Error& error) {
    throw OpError(op, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    throw OpError(op, Status::OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    throw OpError(op, Status::KERNEL_FAILURE, error.what());
  }
}

}  // namespace tandem::internal

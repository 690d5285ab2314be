#include "tests_cuda/emulator/signals.h"

#include <pthread.h>

#include <csetjmp>
#include <csignal>
#include <iterator>

namespace tandem::emulator {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

struct sigaction before[std::size(kSignals)];
sigjmp_buf escape;
pthread_t guardedThread;
// The fault may be that a fiber's stack is full.
alignas(16) char handlerStack[1 << 16];

void restoreHandlers() {
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &before[i], nullptr);
}

// Another thread's fault happens again when this returns, and then reaches the program's own handler.
void onFault(int signal) {
  if (pthread_equal(pthread_self(), guardedThread) != 0) siglongjmp(escape, signal);
  restoreHandlers();
}

}  // namespace

int signalOf(const std::function<void()>& action) {
  static stack_t stackBefore;
  const stack_t stack{.ss_sp = handlerStack, .ss_flags = 0, .ss_size = sizeof handlerStack};
  sigaltstack(&stack, &stackBefore);
  guardedThread = pthread_self();
  struct sigaction handler{};
  handler.sa_handler = onFault;
  handler.sa_flags = SA_ONSTACK;
  for (size_t i = 0; i < std::size(kSignals); ++i) sigaction(kSignals[i], &handler, &before[i]);
  const int signal = sigsetjmp(escape, 1);
  if (signal == 0) action();
  restoreHandlers();
  sigaltstack(&stackBefore, nullptr);
  return signal;
}

}  // namespace tandem::emulator

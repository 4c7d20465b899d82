#include "interfaces/python/native/interrupts.h"

#include <pthread.h>

namespace ppc::python {
namespace {

unsigned long main_thread = 0;
std::atomic<InterruptScope*> innermost = nullptr;  ///< Scopes nest when a host function calls a model.
struct sigaction previous_action{};

bool is_function(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

}  // namespace

void find_main_thread() {
  main_thread =
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
}

// The handler is installed for each call, since `signal.signal`, which notebooks call for every cell, would
// silently replace one that was installed once.
InterruptScope::InterruptScope(CancelFlag& flag) {
  if (PyThread_get_thread_ident() != main_thread) return;
  flag_ = &flag;
  outer_ = innermost.load(std::memory_order_relaxed);
  innermost.store(this, std::memory_order_release);
  if (outer_ != nullptr) return;
  struct sigaction action{};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGINT, &action, &previous_action);
  if (!is_function(previous_action)) sigaction(SIGINT, &previous_action, nullptr);
}

InterruptScope::~InterruptScope() {
  if (flag_ == nullptr) return;
  if (outer_ == nullptr) sigaction(SIGINT, &previous_action, nullptr);
  innermost.store(outer_, std::memory_order_release);
  flag_->store(false, std::memory_order_relaxed);
}

void InterruptScope::handle(int signal, siginfo_t* info, void* context) {
  // Python must record the signal before the work is cancelled.
  if (is_function(previous_action))
    (previous_action.sa_flags & SA_SIGINFO) != 0 ? previous_action.sa_sigaction(signal, info, context)
                                                 : previous_action.sa_handler(signal);
  for (const InterruptScope* scope = innermost; scope != nullptr; scope = scope->outer_) *scope->flag_ = true;
}

}  // namespace ppc::python

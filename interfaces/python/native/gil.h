#pragma once
#include <nanobind/nanobind.h>
#include <unistd.h>

/// Scopes that release and acquire the GIL. During finalization, Python unwinds any other thread that
/// requests the GIL, which would abort the process from within a destructor. Here such a thread blocks until
/// exit instead.
namespace ppc::python {

[[noreturn]] inline void wait_for_exit() {
  while (true) pause();
}

class GilRelease {
 public:
  GilRelease() = default;
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      wait_for_exit();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Calls `work` with the GIL, from any thread.
auto run_with_gil(const auto& work) {
  struct Release {
    ~Release() {
      if (Py_IsInitialized() == 0) wait_for_exit();
      PyGILState_Release(state);
    }
    PyGILState_STATE state{};
  };
  if (Py_IsInitialized() == 0) wait_for_exit();
  Release release;
  release.state = PyGILState_Ensure();
  return work();
}

/// Calls `work` without the GIL. It cannot be cancelled, so it must terminate.
auto run_without_gil(const auto& work) {
  const GilRelease release_gil;
  return work();
}

}  // namespace ppc::python

#pragma once
#include <array>
#include <atomic>
#include <cstddef>
#include <memory>

namespace ppc::bridgestan {

/// Returns a small index that is unique among the running threads. The index of a finished thread is reused.
[[nodiscard]] std::size_t get_thread_index();

/// A `T` for each thread index, with lock-free lookup. The values live as long as this object, and are reused
/// with the indices.
template <class T>
class PerThread {
 public:
  PerThread() = default;
  PerThread(const PerThread&) = delete;
  PerThread& operator=(const PerThread&) = delete;
  ~PerThread() { delete rest_.load(); }

  [[nodiscard]] T& local() { return at(get_thread_index()); }

 private:
  T& at(std::size_t index) {
    return index < first_.size() ? first_[index] : rest().at(index - first_.size());
  }

  PerThread& rest() {
    PerThread* rest = rest_.load();
    if (rest != nullptr) return *rest;
    auto made = std::make_unique<PerThread>();
    return rest_.compare_exchange_strong(rest, made.get()) ? *made.release() : *rest;
  }

  std::array<T, 32> first_;
  std::atomic<PerThread*> rest_ = nullptr;
};

}  // namespace ppc::bridgestan

#pragma once
#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "support/kernel.h"
#include "support/solver_work.h"

namespace ppc::abi {

/// A pool of threads that run the chunks of a loop together with one caller. They start lazily.
class ThreadPool {
 public:
  explicit ThreadPool(int thread_count) : thread_count_(thread_count) {
    workers_.push_back(std::make_unique<WorkerState>());
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `entry` with (chunk, arguments...) for each chunk, and returns the status of the first chunk that
  /// fails.
  Status run(Context& context, Entry entry, std::int64_t chunk_count, const Slot* arguments,
             std::int64_t argument_count);

 private:
  /// The state of one thread. The first is the caller's.
  struct alignas(kAlignment) WorkerState {
    Context context;
    SolverWork solver_work;
    std::vector<Slot> slots;
    std::int64_t failed_chunk = 0;
    Status status = Status::Ok;
  };

  void start_threads();
  void run_worker(WorkerState& worker);
  void run_claimed_chunks(WorkerState& worker);

  int thread_count_;
  std::vector<std::unique_ptr<WorkerState>> workers_;
  std::vector<std::jthread> threads_;
  int owner_pid_ = 0;  ///< The process that started the threads.
  Entry entry_ = nullptr;
  std::int64_t chunk_count_ = 0;
  const Slot* arguments_ = nullptr;
  std::int64_t argument_count_ = 0;
  const Context* caller_ = nullptr;
  alignas(kAlignment) std::atomic<int> unclaimed_count_ = 0;  ///< Negative once the threads must exit.
  alignas(kAlignment) std::atomic<int> unfinished_count_ = 0;
};

/// (function, chunk count, argument count, arguments...): runs the chunks on the context's thread pool, or
/// serially if it has none.
extern const Kernel kRunChunks;

}  // namespace ppc::abi

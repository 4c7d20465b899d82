#include "support/thread_pool.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "support/stack.h"

namespace ppc::abi {
namespace {

/// Gradient calls follow each other closely, and waking a thread takes longer than a chunk.
constexpr auto kSpinTime = std::chrono::microseconds(200);

/// Waits until `counter` differs from `old_value`, and returns its value.
int wait_for_change(const std::atomic<int>& counter, int old_value) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (true) {
    if (const int value = counter.load(); value != old_value) return value;
    if (std::chrono::steady_clock::now() > deadline) counter.wait(old_value);
  }
}

Status run_chunks(Context& context, Slot* slots) {
  const Entry entry = slots[0].function;
  const std::int64_t chunk_count = slots[1].integer;
  if (context.thread_pool != nullptr)
    return context.thread_pool->run(context, entry, chunk_count, slots + 3, slots[2].integer);
  for (std::int64_t chunk = 0; chunk < chunk_count; ++chunk) {
    slots[2].integer = chunk;
    if (const Status status = entry(context, slots + 2); status != Status::Ok) return status;
  }
  return Status::Ok;
}

}  // namespace

const Kernel kRunChunks{.name = "run_chunks", .entry = run_chunks, .can_fail = true};

ThreadPool::~ThreadPool() {
  // A forked process has none of the threads, so it discards their handles rather than join or detach them.
  if (!threads_.empty() && getpid() != owner_pid_) {
    for (std::jthread& thread : threads_) std::construct_at(&thread);
  }
  unclaimed_count_ = -1;
  unclaimed_count_.notify_all();
  threads_.clear();
}

void ThreadPool::start_threads() {
  owner_pid_ = getpid();
  try {
    while (std::ssize(threads_) < thread_count_) {
      WorkerState* worker = workers_.emplace_back(std::make_unique<WorkerState>()).get();
      threads_.emplace_back([this, worker] { run_worker(*worker); });
    }
  } catch (const std::exception&) {
    // No exception may reach generated code, and fewer threads give the same results.
    thread_count_ = static_cast<int>(threads_.size());
  }
}

Status ThreadPool::run(Context& context, Entry entry, std::int64_t chunk_count, const Slot* arguments,
                       std::int64_t argument_count) {
  if (std::ssize(threads_) < thread_count_) start_threads();
  SolverWork* const solver_work = SolverWorkScope::get_current();
  for (const auto& worker : workers_) {
    worker->status = Status::Ok;
    worker->solver_work = solver_work != nullptr ? *solver_work : SolverWork();
  }
  entry_ = entry;
  chunk_count_ = chunk_count;
  arguments_ = arguments;
  argument_count_ = argument_count;
  caller_ = &context;
  unfinished_count_ = static_cast<int>(chunk_count);
  unclaimed_count_ = static_cast<int>(chunk_count);
  unclaimed_count_.notify_all();
  run_claimed_chunks(*workers_[0]);
  for (int remaining = unfinished_count_; remaining != 0;)
    remaining = wait_for_change(unfinished_count_, remaining);

  const WorkerState* first_failure = nullptr;
  for (const auto& worker : workers_) {
    if (worker->status != Status::Ok &&
        (first_failure == nullptr || worker->failed_chunk < first_failure->failed_chunk))
      first_failure = worker.get();
  }
  for (const auto& worker : workers_) {
    // Chunks after the first failure may or may not have run, so their work must not count.
    if (solver_work != nullptr && (first_failure == nullptr || worker.get() == first_failure))
      solver_work->max_count = std::max(solver_work->max_count, worker->solver_work.max_count);
  }
  if (first_failure == nullptr) return Status::Ok;
  context.message = first_failure->context.message;
  return first_failure->status;
}

void ThreadPool::run_worker(WorkerState& worker) {
  while (wait_for_change(unclaimed_count_, 0) > 0) run_claimed_chunks(worker);
}

void ThreadPool::run_claimed_chunks(WorkerState& worker) {
  for (int remaining = unclaimed_count_; remaining > 0;) {
    if (!unclaimed_count_.compare_exchange_weak(remaining, remaining - 1)) continue;
    // The job's fields are safe to read only while one of its chunks is unfinished.
    if (worker.status == Status::Ok) {
      static_cast<Registers&>(worker.context) = static_cast<const Registers&>(*caller_);
      worker.context.stack_limit = get_stack_budget().limit;
      worker.context.host = caller_->host;
      worker.context.scoped.release(0);
      worker.context.growing.release(0);
      worker.slots.resize(argument_count_ + 1);
      std::copy_n(arguments_, argument_count_, worker.slots.begin() + 1);
      worker.slots[0].integer = worker.failed_chunk = chunk_count_ - remaining;
      const SolverWorkScope scope(worker.solver_work);
      worker.status = entry_(worker.context, worker.slots.data());
    }
    if (--unfinished_count_ == 0) unfinished_count_.notify_one();
    remaining = unclaimed_count_;
  }
}

}  // namespace ppc::abi

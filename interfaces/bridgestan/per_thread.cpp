#include "interfaces/bridgestan/per_thread.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace ppc::bridgestan {
namespace {

struct IndexPool {
  std::mutex mutex;
  std::vector<bool> taken;
};

/// Holds the lowest free index. It shares ownership of the list, since a thread may outlive static variables.
class IndexLease {
 public:
  explicit IndexLease(std::shared_ptr<IndexPool> pool) : pool_(std::move(pool)) {
    const std::scoped_lock lock(pool_->mutex);
    std::vector<bool>& taken = pool_->taken;
    index_ = std::ranges::find(taken, false) - taken.begin();
    taken.resize(std::max(taken.size(), index_ + 1));
    taken[index_] = true;
  }
  IndexLease(const IndexLease&) = delete;
  IndexLease& operator=(const IndexLease&) = delete;
  ~IndexLease() {
    const std::scoped_lock lock(pool_->mutex);
    pool_->taken[index_] = false;
  }

  [[nodiscard]] std::size_t index() const { return index_; }

 private:
  std::shared_ptr<IndexPool> pool_;
  std::size_t index_;
};

}  // namespace

std::size_t get_thread_index() {
  static const auto pool = std::make_shared<IndexPool>();
  thread_local const IndexLease lease(pool);
  return lease.index();
}

}  // namespace ppc::bridgestan

#include "compiler/codegen/code_cache.h"

#include <algorithm>

namespace ppc {

std::shared_ptr<const MachineCode> CodeCache::find(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(items_, text, &Item::text);
  if (found == items_.end()) return nullptr;
  items_.splice(items_.begin(), items_, found);
  return found->code;
}

void CodeCache::add(std::string text, std::shared_ptr<const MachineCode> code) {
  constexpr std::size_t kMaxItemCount = 64;
  const std::scoped_lock lock(mutex_);
  items_.push_front({std::move(text), std::move(code)});
  if (items_.size() > kMaxItemCount) items_.pop_back();
}

}  // namespace ppc

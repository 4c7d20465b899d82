#include "compiler/ir/array.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace ppc::ir {
namespace {

template <class T>
Range compute_range(std::span<const T> elements) {
  if (elements.empty()) return {0, 0, false};
  Range range{Range{}.hi, Range{}.lo, false};
  for (const T element : elements) {
    const auto x = static_cast<double>(element);
    range.lo = x < range.lo ? x : range.lo;
    range.hi = x > range.hi ? x : range.hi;
    range.maybe_nan |= x != x;
  }
  return range.lo <= range.hi ? range : Range{};
}

}  // namespace

bool Array::resize(std::int64_t count) {
  if (count < 0 || count > abi::kMaxElements) return false;
  if (count > capacity_ || !memory_) {
    const std::int64_t capacity = std::clamp(2 * capacity_, count, abi::kMaxElements);
    abi::AlignedMemory memory = abi::allocate_aligned(capacity * sizeof(double));
    if (!memory) return false;
    if (size > 0) std::memcpy(memory.get(), data, size * sizeof(double));
    memory_ = std::move(memory);
    capacity_ = capacity;
    data = memory_.get();
  }
  size = count;
  return true;
}

void Array::freeze(State state) {
  state_ = state;
  if (state != State::Bound) return;
  const auto count = static_cast<std::size_t>(size);
  range_ = type_ == Type::Real ? compute_range<double>({reals(), count})
                               : compute_range<std::int64_t>({integers(), count});
}

}  // namespace ppc::ir

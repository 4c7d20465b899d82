#include "compiler/codegen/support.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "compiler/ir/array.h"
#include "stdlib/kernels/call_primitive.h"

namespace ppc::support {
namespace {

/// A resized buffer keeps its capacity just before its elements.
constexpr std::int64_t kHeader = abi::kAlignment / sizeof(std::int64_t);

void* out_of_memory(abi::Context& context, std::int64_t count) {
  context.message = count > abi::kMaxElements
                        ? fmt::format("a container of {} elements or more is past the limit of {}", count,
                                      abi::kMaxElements)
                        : fmt::format("there is not enough memory for a container of {} elements", count);
  return nullptr;
}

}  // namespace

void* allocate(abi::Context& context, std::int64_t count) {
  void* memory = context.scoped.allocate(count);
  return memory != nullptr ? memory : out_of_memory(context, count);
}

abi::Arena::Mark mark(abi::Context& context) { return context.scoped.mark(); }

void release(abi::Context& context, abi::Arena::Mark mark) { context.scoped.release(mark); }

abi::Arena::Mark mark_resized(abi::Context& context) { return context.growing.mark(); }

void release_resized(abi::Context& context, abi::Arena::Mark mark) { context.growing.release(mark); }

void* resize(abi::Context& context, abi::Span& span, std::int64_t count) {
  const std::int64_t capacity = span.data != nullptr ? span.integers()[-1] : -1;
  if (count > capacity) {
    const std::int64_t grown =
        std::max(std::min(count, abi::kMaxElements), std::min(2 * capacity, abi::kMaxElements - kHeader));
    auto* memory = static_cast<std::int64_t*>(context.growing.allocate(grown + kHeader));
    if (memory == nullptr) return out_of_memory(context, count);
    memory[kHeader - 1] = grown;
    if (span.data != nullptr) std::memcpy(memory + kHeader, span.data, span.size * sizeof(std::int64_t));
    span.data = memory + kHeader;
  }
  span.size = count;
  return span.data;
}

void* resize_global(abi::Context& context, abi::Span& span, std::int64_t count) {
  return static_cast<ir::Array&>(span).resize(count) ? span.data : out_of_memory(context, count);
}

void report_deep_recursion(abi::Context& context) { context.message = "the recursion is too deep"; }

void map_lanes(void* primitive, std::int64_t arity, double* lanes, std::int64_t width, std::uint64_t mask) {
  for (std::int64_t lane = 0; lane < width; ++lane) {
    if (((mask >> lane) & 1U) == 0) continue;
    lanes[lane] = abi::call_primitive(primitive, static_cast<int>(arity), lanes + lane, width);
  }
}

}  // namespace ppc::support

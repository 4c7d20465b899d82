// The runtime functions that generated code calls, for allocation and for lane-by-lane calls.
#pragma once
#include <cstdint>

#include "support/abi.h"

namespace ppc::support {

/// Returns null, with the context's message set, if allocation fails.
void* allocate(abi::Context& context, std::int64_t count);
abi::Arena::Mark mark(abi::Context& context);
void release(abi::Context& context, abi::Arena::Mark mark);

abi::Arena::Mark mark_resized(abi::Context& context);
void release_resized(abi::Context& context, abi::Arena::Mark mark);

/// `span` must be null or last sized by this function. Returns null on failure, like `allocate`.
void* resize(abi::Context& context, abi::Span& span, std::int64_t count);
/// `span` must be an `ir::Array`.
void* resize_global(abi::Context& context, abi::Span& span, std::int64_t count);

void report_deep_recursion(abi::Context& context);

/// `lanes` holds `width` values of each argument in turn. The results replace the first argument's.
void map_lanes(void* primitive, std::int64_t arity, double* lanes, std::int64_t width, std::uint64_t mask);

}  // namespace ppc::support

#pragma once
#include <functional>

#include "compiler/lower/lower.h"
#include "compiler/pipeline.h"

namespace ppc::model {

/// Machine code, and the table of sites that describes its failures.
struct CompiledFunction {
  Executable code;
  lower::Sites sites;
};

using Compile = decltype(&ppc::compile);

/// Calls `lower` and then `process` on a new stack, since both recurse as deeply as the program nests, and
/// the caller's stack may be small.
void process_module(const std::function<lower::Lowered()>& lower,
                    const std::function<void(lower::Lowered&)>& process);

[[nodiscard]] CompiledFunction compile_function(const std::function<lower::Lowered()>& lower, Compile compile,
                                                const PipelineOptions& options);

}  // namespace ppc::model

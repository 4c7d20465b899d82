#include "runtime/model/compiled_function.h"

#include <numeric>
#include <optional>

#include "support/stack.h"

namespace ppc::model {

void process_module(const std::function<lower::Lowered()>& lower,
                    const std::function<void(lower::Lowered&)>& process) {
  // Lowering rejects a program that would overflow its stack. A pass may recurse once for each instruction.
  constexpr std::size_t kLoweringStackBytes = std::size_t{16} << 20U;
  constexpr std::size_t kBytesPerInstruction = 1024;
  abi::call_on_new_stack(kLoweringStackBytes, [&] {
    lower::Lowered lowered = lower();
    const auto& functions = lowered.module.functions;
    const std::size_t bytes =
        kBytesPerInstruction * std::transform_reduce(functions.begin(), functions.end(), 0, std::plus{},
                                                     std::mem_fn(&ir::Function::size));
    if (bytes < kLoweringStackBytes / 4) return process(lowered);
    abi::call_on_new_stack(kLoweringStackBytes + bytes, [&] { process(lowered); });
  });
}

CompiledFunction compile_function(const std::function<lower::Lowered()>& lower, Compile compile,
                                  const PipelineOptions& options) {
  std::optional<CompiledFunction> function;
  process_module(lower, [&](lower::Lowered& lowered) {
    function.emplace(compile(std::move(lowered.module), options), std::move(lowered.sites));
  });
  return std::move(*function);
}

}  // namespace ppc::model

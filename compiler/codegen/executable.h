#pragma once
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "compiler/ir/ir.h"

namespace ppc {

class CodeCache;
class MachineCode;

/// Machine code for a module, with the arrays that it uses. Many threads may run it, each with its own
/// context.
class Executable {
 public:
  enum class OptLevel { None, Full };

  /// `cache` may be null. `dump`, if not empty, receives the LLVM IR.
  Executable(const ir::Module& module, OptLevel opt_level, CodeCache* cache = nullptr,
             const std::function<void(std::string_view)>& dump = {});

  /// Calls the entry with one slot per parameter. On failure `context` holds the site.
  abi::Status run(abi::Context& context, abi::Slot* arguments) const {
    context.globals = spans_.data();
    context.failed_site = abi::kNoSite;

    context.scoped.release(0);
    context.growing.release(0);
    return checks_stack_ ? run_with_stack_check(context, arguments) : entry_(context, arguments);
  }

  double estimated_cycles = 0;  ///< Of the entry, before vectorization.

 private:
  abi::Status run_with_stack_check(abi::Context& context, abi::Slot* arguments) const;

  std::shared_ptr<const MachineCode> code_;
  std::vector<std::shared_ptr<ir::Array>> arrays_;
  std::vector<abi::Span*> spans_;
  abi::Entry entry_ = nullptr;
  bool checks_stack_ = false;
};

}  // namespace ppc

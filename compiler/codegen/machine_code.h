// LLVM IR to code in this process's memory. Private to the code generator.
#pragma once
#include <llvm/ExecutionEngine/Orc/ThreadSafeModule.h>

#include <memory>
#include <string>

#include "compiler/codegen/executable.h"

namespace llvm::orc {
class LLJIT;
}

namespace ppc {

/// Destroying it frees the code.
class MachineCode {
 public:
  MachineCode(llvm::orc::ThreadSafeModule module, const std::string& entry_name,
              Executable::OptLevel opt_level);
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  /// The data layout that a module must have.
  [[nodiscard]] static const llvm::DataLayout& data_layout();
  [[nodiscard]] abi::Entry entry() const { return entry_; }
  /// The size in bytes of the largest stack frame of any function.
  [[nodiscard]] std::int64_t largest_frame() const { return largest_frame_; }

 private:
  std::string cause_;  ///< The message of the last error that the JIT reported.
  std::unique_ptr<llvm::orc::LLJIT> jit_;
  abi::Entry entry_ = nullptr;
  std::int64_t largest_frame_ = 0;
};

}  // namespace ppc

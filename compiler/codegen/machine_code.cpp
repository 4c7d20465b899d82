#include "compiler/codegen/machine_code.h"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>

#include <new>
#include <stdexcept>

namespace ppc {
namespace {

[[noreturn]] void fail(const std::string& reason) {
  throw std::runtime_error("cannot generate machine code: " + reason);
}

void throw_if_error(llvm::Error error) {
  if (error) fail(llvm::toString(std::move(error)));
}

template <class T>
T throw_if_error(llvm::Expected<T> result) {
  throw_if_error(result.takeError());
  return std::move(*result);
}

llvm::orc::JITTargetMachineBuilder make_target_machine_builder(Executable::OptLevel opt_level) {
  static const llvm::orc::JITTargetMachineBuilder host = [] {
    // LLVM's default handlers print and exit. LLVM is linked statically, so the host's copy is unaffected.
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { fail(reason); });
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    return throw_if_error(llvm::orc::JITTargetMachineBuilder::detectHost());
  }();
  llvm::orc::JITTargetMachineBuilder machine = host;
  machine.setCodeModel(llvm::CodeModel::Small).setRelocationModel(llvm::Reloc::PIC_);
  machine.setCodeGenOptLevel(opt_level == Executable::OptLevel::Full ? llvm::CodeGenOptLevel::Less
                                                                     : llvm::CodeGenOptLevel::None);
  return machine;
}

/// LLVM reports a frame's size only in the warning that it exceeds a threshold.
struct FrameSizeHandler : llvm::DiagnosticHandler {
  explicit FrameSizeHandler(std::int64_t& largest) : largest(largest) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    constexpr std::int64_t kRedZoneAndAlignment = 256;
    const auto* frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info);
    if (frame == nullptr) return false;
    largest = std::max(largest, static_cast<std::int64_t>(frame->getStackSize()) + kRedZoneAndAlignment);
    return true;
  }

  std::int64_t& largest;
};

}  // namespace

MachineCode::MachineCode(llvm::orc::ThreadSafeModule module, const std::string& entry_name,
                         Executable::OptLevel opt_level)
    : jit_(throw_if_error(llvm::orc::LLJITBuilder()
                              .setJITTargetMachineBuilder(make_target_machine_builder(opt_level))
                              .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                              .create())) {
  // A failed lookup names only the symbol. The cause goes to the reporter, which by default prints it.
  jit_->getExecutionSession().setErrorReporter(
      [this](llvm::Error error) { cause_ = llvm::toString(std::move(error)); });
  module.withModuleDo([&](llvm::Module& code) {
    for (llvm::Function& function : code) function.addFnAttr("warn-stack-size", "0");
    code.getContext().setDiagnosticHandler(std::make_unique<FrameSizeHandler>(largest_frame_));
  });
  throw_if_error(jit_->addIRModule(std::move(module)));
  // LLVM is not exception-safe, so the JIT is leaked if the lookup throws.
  llvm::orc::LLJIT* jit = jit_.release();
  llvm::Expected<llvm::orc::ExecutorAddr> address = jit->lookup(entry_name);
  jit_.reset(jit);
  if (!address) fail(cause_ + "; " + llvm::toString(address.takeError()));
  entry_ = address->toPtr<abi::Entry>();
}

MachineCode::~MachineCode() = default;

const llvm::DataLayout& MachineCode::data_layout() {
  static const llvm::DataLayout layout =
      throw_if_error(make_target_machine_builder(Executable::OptLevel::None).getDefaultDataLayoutForTarget());
  return layout;
}

}  // namespace ppc

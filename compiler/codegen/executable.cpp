#include "compiler/codegen/executable.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/codegen/code_cache.h"
#include "compiler/codegen/emitter.h"
#include "compiler/codegen/machine_code.h"
#include "support/stack.h"

namespace ppc {
namespace {

/// The IR is already optimised, so this is the only LLVM pass before instruction selection.
void promote_cells_to_registers(llvm::Function& function) {
  if (function.isDeclaration()) return;
  llvm::removeUnreachableBlocks(function);
  std::vector<llvm::AllocaInst*> cells;
  for (llvm::Instruction& inst : function.getEntryBlock()) {
    auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&inst);
    if (slot != nullptr && llvm::isAllocaPromotable(slot)) cells.push_back(slot);
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(cells, dominators);
}

/// Instruction selection takes time quadratic in the length of a block.
void split_long_blocks(llvm::Function& function) {
  constexpr std::size_t kMaxBlockLength = 256;
  if (function.isDeclaration()) return;
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : llvm::drop_begin(function)) {
    std::size_t length = 0;
    for (llvm::Instruction& inst : block) {
      if (!llvm::isa<llvm::PHINode>(inst) && ++length % kMaxBlockLength == 0) cuts.push_back(&inst);
    }
  }
  for (llvm::Instruction* cut : llvm::reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
}

/// Returns the optimisation level that the module's size allows. LLVM's optimising scheduler and register
/// allocator take time quadratic in the code size, and so, with a smaller constant, does mem2reg.
Executable::OptLevel prepare(llvm::Module& module, Executable::OptLevel opt_level) {
  constexpr unsigned kMaxSizeForMem2Reg = 100'000;
  constexpr unsigned kMaxSizeToOptimize = 20'000;
  if (opt_level == Executable::OptLevel::Full && module.getInstructionCount() <= kMaxSizeForMem2Reg) {
    for (llvm::Function& function : module) promote_cells_to_registers(function);
    if (module.getInstructionCount() <= kMaxSizeToOptimize) return opt_level;
  }
  for (llvm::Function& function : module) split_long_blocks(function);
  return Executable::OptLevel::None;
}

std::string get_function_name(std::size_t function) { return "function" + std::to_string(function); }

void translate(const ir::Module& source, llvm::Module& module) {
  llvm::IRBuilder<> b(module.getContext());
  auto* signature = llvm::FunctionType::get(b.getInt32Ty(), {b.getPtrTy(), b.getPtrTy()}, false);
  std::vector<llvm::Function*> functions;
  for (std::size_t k = 0; k < source.functions.size(); ++k) {
    llvm::Function* function = functions.emplace_back(
        llvm::Function::Create(signature, llvm::Function::ExternalLinkage, get_function_name(k), module));
    function->setDoesNotThrow();
    function->setDSOLocal(true);
    function->addFnAttr("prefer-vector-width", "512");
    function->addFnAttr("min-legal-vector-width", "512");
  }
  for (std::size_t k = 0; k < functions.size(); ++k)
    codegen::emit_function(source.functions[k], functions, k);
}

std::string to_string(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

}  // namespace

Executable::Executable(const ir::Module& module, OptLevel opt_level, CodeCache* cache,
                       const std::function<void(std::string_view)>& dump)
    : arrays_(module.globals) {
  for (const auto& array : arrays_) spans_.push_back(array.get());
  auto context = std::make_unique<llvm::LLVMContext>();
  context->setDiscardValueNames(true);
  auto translated = std::make_unique<llvm::Module>(opt_level == OptLevel::Full ? "full" : "quick", *context);
  translated->setDataLayout(MachineCode::data_layout());
  translate(module, *translated);
  opt_level = prepare(*translated, opt_level);
  std::string text = dump || cache != nullptr ? to_string(*translated) : "";
  if (dump) dump(text);
  if (cache != nullptr) code_ = cache->find(text);
  if (!code_) {
    code_ = std::make_shared<const MachineCode>(
        llvm::orc::ThreadSafeModule(std::move(translated), std::move(context)), get_function_name(0),
        opt_level);
    if (cache != nullptr) cache->add(std::move(text), code_);
  }
  entry_ = code_->entry();
  checks_stack_ = module.functions.size() > 1 || code_->largest_frame() > abi::kMinStackBytes;
}

abi::Status Executable::run_with_stack_check(abi::Context& context, abi::Slot* arguments) const {
  const abi::StackBudget room = abi::get_stack_budget();
  context.stack_limit = room.limit;
  context.largest_frame = code_->largest_frame();
  if (room.bytes >= code_->largest_frame()) return entry_(context, arguments);
  context.message = "this thread's stack is too small for the program";
  return abi::Status::Fatal;
}

}  // namespace ppc

#include "runtime/model/analysis_module.h"

#include "compiler/analysis/taylor_model.h"
#include "compiler/ir/builder.h"

namespace ppc::model {
namespace {

/// (table, functions...): copies each function's address to the table, after its first element.
abi::Status export_functions(abi::Context& /*context*/, abi::Slot* arguments) {
  const abi::Span& table = *arguments[0].span;
  for (std::int64_t k = 1; k < table.size; ++k)
    static_cast<abi::Entry*>(table.data)[k] = arguments[k].function;
  return abi::Status::Ok;
}

const abi::Kernel kExportKernel{.name = "export_functions", .entry = export_functions, .has_effects = true};

}  // namespace

AnalysisModule::AnalysisModule(lower::Lowered& lowered, const std::atomic<bool>* cancel)
    : runner_({.cancel = cancel}) {
  runner_.host.sites = &lowered.sites;
  environment_.context = &runner_.context;
  ir::Module module = prepare_for_analysis(std::move(lowered.module), {.cancel = cancel});
  density_ = std::exchange(module.entry(), ir::Function("export"));
  globals_ = module.globals;
  if (module.functions.size() > 1) compile_callees(std::move(module), cancel);
}

// Only an entry has a symbol, so a new one reports the others. Running it also binds the context to the
// module.
void AnalysisModule::compile_callees(ir::Module module, const std::atomic<bool>* cancel) {
  const auto function_count = static_cast<int>(module.functions.size());
  ir::Builder builder(module.entry());
  std::vector<ir::Value> operands{module.entry().add_buffer_param(ir::Type::Int)};
  for (int id = 1; id < function_count; ++id) operands.push_back(builder.function_ref(id));
  builder.call(kExportKernel, std::move(operands), 1, abi::kNoSite);
  callees_ = compile(std::move(module), {.optimize = false, .cancel = cancel});

  environment_.functions.resize(function_count);
  abi::Span table{static_cast<void*>(environment_.functions.data()), function_count};
  abi::Slot argument{.span = &table};
  if (callees_->run(runner_.context, &argument) != abi::Status::Ok) throw analysis::AnalysisFailure();
}

}  // namespace ppc::model

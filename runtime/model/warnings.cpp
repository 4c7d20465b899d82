#include "ppc/warnings.h"

#include "compiler/lint/lint.h"
#include "runtime/model/factor_graph.h"
#include "runtime/model/model_access.h"
#include "support/fork_guard.h"

namespace ppc {

std::vector<Diagnostic> find_warnings(const Program& program) {
  const model::ForkGuard guard;
  return lint::find_warnings(ModelAccess::get_tree(program), {});
}

std::vector<Diagnostic> find_warnings(const Model& model, std::size_t max_traced_size) {
  const model::BoundProgram& bound = ModelAccess::get_bound_program(model);
  std::optional<std::unique_ptr<factors::FactorGraph>> graph;
  const auto get_factor_graph = [&]() -> const factors::FactorGraph* {
    std::size_t size = 0;
    for (const lower::Field& field : bound.get_storage().fields())
      size += field.elements ? field.elements->size : 0;
    if (size > max_traced_size || model.options().derivation.hold_out) return nullptr;
    if (!graph) graph = model::build_factor_graph(bound, model.options().cancel);
    return graph->get();
  };
  const model::ForkGuard guard;
  return lint::find_warnings(ModelAccess::get_tree(model.program()),
                             {&bound.get_storage(), get_factor_graph});
}

}  // namespace ppc

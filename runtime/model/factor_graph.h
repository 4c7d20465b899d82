#pragma once
#include "compiler/factors/factor_graph.h"
#include "runtime/model/bound_program.h"

namespace ppc::model {

/// Returns null for a program that the analysis cannot follow. `program` must outlive the result.
[[nodiscard]] std::unique_ptr<factors::FactorGraph> build_factor_graph(const BoundProgram& program,
                                                                       const std::atomic<bool>* cancel);

/// Returns a line for each factor, with its location, its distribution and variates, and its scope.
[[nodiscard]] std::string format_factor_graph(const BoundProgram& program, const std::atomic<bool>* cancel);

}  // namespace ppc::model

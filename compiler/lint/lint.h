// Warnings about programs that are well formed and probably wrong. Each check stays silent where it is
// unsure.
#pragma once
#include <functional>

#include "compiler/lower/storage.h"

namespace ppc::factors {
class FactorGraph;
}

namespace ppc::lint {

/// What is known of the data. All members are empty without data.
struct BoundData {
  /// Its fields are matched by name, since it may belong to a program that is derived from the checked one.
  const lower::Storage* storage = nullptr;
  /// Called only where the syntax does not settle a check. It returns null if there is no graph.
  std::function<const factors::FactorGraph*()> get_factor_graph{};
};

/// Returns the warnings in the order of the source, up to the front end's limit.
[[nodiscard]] std::vector<Diagnostic> find_warnings(const ast::Program& program, const BoundData& data);

}  // namespace ppc::lint

#pragma once
#include "compiler/frontend/ast.h"

namespace ppc::derive {

/// A statistic of all the rows of some data, such as `mean(x)`, and the variable that is computed from it.
struct DataSummary {
  SourceSpan span;
  const ast::Variable* variable;
};

/// Returns the summaries on which generated quantities depend. With other rows they take other values, so
/// parameters that were fitted against them change their meaning.
[[nodiscard]] std::vector<DataSummary> find_data_summaries(const ast::Program& program);

}  // namespace ppc::derive

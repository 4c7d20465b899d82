// Lets a model do without the values of its outcomes, for prediction and for the prior.
#pragma once
#include <set>

#include "compiler/derive/context.h"

namespace ppc::derive {

/// Returns the variables of the data block that are not in `given_names` and from which a variate is
/// computed.
[[nodiscard]] tree::VariableSet find_absent_outcomes(const Context& context,
                                                     const std::set<std::string>& given_names);

/// Returns `absent` and the transformed data that are computed from them.
[[nodiscard]] tree::VariableSet find_unknown_data(const ast::Program& program,
                                                  const tree::VariableSet& absent);

/// Turns the variables in `unknown` into transformed data that have sizes and no values. Throws `Error` if
/// the program still reads one.
void remove_unknown_data(ast::Program& program, const tree::VariableSet& unknown);

}  // namespace ppc::derive

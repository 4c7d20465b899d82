// Binding data in which the missing elements of some variables are parameters.
#pragma once
#include <optional>

#include "runtime/model/bound_program.h"

namespace ppc::model {

/// Returns `program` checked again with a parameter for each variable of `data` that has elements to impute,
/// or nothing if none has. Throws `Error` if such a variable is read where only data may be, or if
/// `derivation` is not empty.
[[nodiscard]] std::optional<ast::Program> read_imputing_program(const ast::Program& program,
                                                                const HostFunctions& host_functions,
                                                                const Data& data,
                                                                const Derivation& derivation);

/// Marks the variables of `data`, a copy of the bound values, that `program` imputes, and makes their missing
/// ints NaN.
void mark_imputed_values(const ast::Program& program, Data& data);

/// Throws `Error` for the missing elements that are in no variate of a distribution, and in no term that is
/// added to the target directly. Their posterior would rest on a flat prior that nobody chose.
void require_imputed_distributions(const BoundProgram& program);

}  // namespace ppc::model

// The declarations that the data readers need from a model.
#pragma once
#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "ppc/error.h"

namespace ppc::data {

/// A variable of the data block, or a leaf field of one that contains tuples.
struct RequiredVariable {
  std::string name;
  int rank = 0;
  bool is_size = false;     ///< An int that the size of some other data variable depends on.
  std::string upper_bound;  ///< The source text of an int's upper bound, if it has one.
};

/// Throws `Error` if there is no variable `name`. The caller adds the context to the message.
inline const RequiredVariable& find_required_variable(std::span<const RequiredVariable> variables,
                                                      const std::string& name) {
  const auto found = std::ranges::find(variables, name, &RequiredVariable::name);
  if (found == variables.end()) throw Error(DiagnosticCode::Argument, "the data block has no such variable");
  return *found;
}

}  // namespace ppc::data

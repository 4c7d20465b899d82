#pragma once
#include "compiler/frontend/scanner.h"

namespace ppc::frontend {

/// Sets the kind of each token whose meaning depends on its neighbours: a newer keyword that is used as a
/// name, the brace that opens an array, and `<-`. The brackets need not balance.
[[nodiscard]] std::vector<Token> disambiguate_tokens(std::vector<Token> tokens);

}  // namespace ppc::frontend

#pragma once
#include "compiler/frontend/ast.h"
#include "compiler/frontend/options.h"
#include "ppc/program.h"

namespace ppc {

struct Program::State {
  State(SourceFile source, FrontendOptions frontend_options, HostFunctions functions);

  HostFunctions host_functions;
  ast::Program tree;
};

}  // namespace ppc

#include "compiler/frontend/check.h"

namespace ppc::frontend {

using namespace ast;

void check_program(Program& program, const HostFunctions* host_functions, Scope& scope) {
  const auto check_section = [&](Section section, Block& block, Origin origin) {
    scope.section = section;
    check_statements(block, origin, scope);
  };
  check_functions(program.functions, host_functions, scope);
  check_section(Section::Data, program.data, Origin::Data);
  check_section(Section::TransformedData, program.transformed_data, Origin::TransformedData);
  check_section(Section::Parameters, program.parameters, Origin::Parameter);
  declare_imputed_parameters(program, scope);
  check_section(Section::TransformedParameters, program.transformed_parameters, Origin::TransformedParameter);
  {
    const Scope::Nested nested(scope);
    check_section(Section::Model, program.model, Origin::Local);
  }
  check_section(Section::GeneratedQuantities, program.generated_quantities, Origin::GeneratedQuantity);

  scope.throw_errors();
  for (const Diagnostic& warning : scope.warnings()) program.warnings.push_back(format_diagnostic(warning));
}

}  // namespace ppc::frontend

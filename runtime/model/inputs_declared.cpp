#include "runtime/model/inputs_declared.h"

#include <algorithm>
#include <set>

#include "compiler/lower/analysis.h"
#include "compiler/lower/storage.h"

namespace ppc::model {
namespace {

void add_leaves(DeclaredInput input, std::vector<DeclaredInput>& inputs) {
  const ast::SizedType& type = *input.type;
  for (const ast::ExprPtr& size : type.array_sizes) input.sizes.push_back(size.get());
  for (const ast::ExprPtr& size : type.sizes) input.sizes.push_back(size.get());
  if (type.base == ast::Base::Matrix && type.sizes.size() == 1) input.sizes.push_back(type.sizes[0].get());
  input.rank = static_cast<int>(input.sizes.size());
  if (type.base == ast::Base::Int && type.upper) input.upper_bound = type.upper->span.text();
  for (std::size_t k = 0; k < type.fields.size(); ++k) {
    add_leaves({{input.name + "." + std::to_string(k + 1)}, input.variable, &type.fields[k], input.sizes},
               inputs);
  }
  if (type.fields.empty()) inputs.push_back(std::move(input));
}

}  // namespace

std::vector<DeclaredInput> get_declared_inputs(const ast::Program& program) {
  std::vector<DeclaredInput> inputs;
  for (const ast::Declaration* declaration : lower::declarations(program.data)) {
    add_leaves({{declaration->variable->name}, declaration->variable.get(), declaration->type.get()}, inputs);
  }
  std::set<const ast::Variable*> sizes;
  for (const DeclaredInput& input : inputs) {
    for (const ast::Expr* size : input.sizes)
      std::ranges::copy(lower::collect_variables(*size), std::inserter(sizes, sizes.end()));
  }
  for (DeclaredInput& input : inputs) {
    input.is_size = input.variable->type == ast::Type{ast::Base::Int} && sizes.contains(input.variable);
  }
  return inputs;
}

bool is_sized_by(const DeclaredInput& input, const ast::Variable* variable) {
  return std::ranges::any_of(input.sizes, [&](const ast::Expr* size) {
    return std::ranges::contains(lower::collect_variables(*size), variable);
  });
}

}  // namespace ppc::model

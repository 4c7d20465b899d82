#include "compiler/lower/storage.h"

#include <algorithm>
#include <array>
#include <new>

#include "compiler/lower/tensor.h"

namespace ppc::lower {

std::vector<const ast::Declaration*> declarations(const ast::Block& block) {
  std::vector<const ast::Declaration*> result;
  for (const ast::Stmt& statement : block.statements) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node))
      result.push_back(declaration);
  }
  return result;
}

std::vector<std::string> get_leaf_names(const std::string& name, const ast::Type& type) {
  if (type.base != ast::Base::Tuple) return {name};
  std::vector<std::string> names;
  for (std::size_t k = 0; k < type.fields.size(); ++k) {
    std::ranges::move(get_leaf_names(name + "." + std::to_string(k + 1), type.fields[k]),
                      std::back_inserter(names));
  }
  return names;
}

Storage::Storage(const ast::Program& program) {
  std::size_t next_size = kDimensionSlot + 1;
  for (const ast::Block* block : {&program.data, &program.transformed_data, &program.parameters,
                                  &program.transformed_parameters, &program.generated_quantities}) {
    const bool is_stored = block == &program.data || block == &program.transformed_data;
    for (const ast::Declaration* declaration : declarations(*block)) {
      const ast::Variable& variable = *declaration->variable;
      first_field_[&variable] = fields_.size();
      has_states_ |= is_integer_parameter(variable);
      has_imputed_data_ |= variable.is_imputed;
      const std::vector<std::string> names = get_leaf_names(variable.name, variable.type);
      const std::vector<ast::Type> types = get_leaf_types(variable.type);
      for (std::size_t k = 0; k < types.size(); ++k) {
        fields_.push_back({names[k], types[k], fields_.size(), next_size,
                           is_stored ? std::make_shared<ir::Array>(element_type(types[k])) : nullptr});
        if (variable.observed != nullptr && !is_integer_parameter(variable))
          fields_.back().missing_positions = std::make_shared<ir::Array>(ir::Type::Int);
        next_size = fields_.back().get_unconstrained_rank_slot() + 1 + types[k].rank();
      }
    }
  }
  if (!sizes_->resize(static_cast<std::int64_t>(next_size))) throw std::bad_alloc();
  std::fill_n(sizes_->integers(), next_size, 0);  // Unused slots count towards its range too.
}

std::span<const Field> Storage::fields(const ast::Variable& variable) const {
  return fields().subspan(first_field_.at(&variable), get_leaf_types(variable.type).size());
}

void Storage::freeze(ir::Array::State state) {
  sizes_->freeze(state);
  for (const Field& field : fields_) {
    if (field.elements) field.elements->freeze(state);
    if (field.missing_positions) field.missing_positions->freeze(state);
  }
}

std::span<const std::int64_t> Storage::shape(const Field& field) const {
  return {sizes_->integers() + field.first_size, static_cast<std::size_t>(field.type.rank())};
}

std::span<const std::int64_t> Storage::get_unconstrained_shape(const Field& field) const {
  static constexpr std::array<std::int64_t, 1> kEmptyShape{0};
  if (field.type.base == ast::Base::Int) return kEmptyShape;
  const std::int64_t* rank = sizes_->integers() + field.get_unconstrained_rank_slot();
  return {rank + 1, static_cast<std::size_t>(*rank)};
}

}  // namespace ppc::lower

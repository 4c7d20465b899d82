// Models, and the names and shapes of their output.
#include "interfaces/c/handles.h"

using namespace ppc;
using namespace ppc::c;

namespace {

static_assert(static_cast<Block>(PPC_PARAMETERS) == Block::Parameters &&
              static_cast<Block>(PPC_TRANSFORMED_PARAMETERS) == Block::TransformedParameters &&
              static_cast<Block>(PPC_GENERATED_QUANTITIES) == Block::GeneratedQuantities);

constexpr ppc_model_options kDefaults{.optimize = true};

Data copy_data(const ppc_data* data) { return data != nullptr ? data->data : Data(); }

}  // namespace

ModelOptions c::read_model_options(const ppc_model_options* given) {
  const ppc_model_options options = read_options(given, kDefaults);
  ModelOptions result{
      .optimize = options.optimize, .seed = options.seed, .cancel = get_cancel_flag(options.cancel)};
  if (options.print != nullptr) {
    result.print = [options](std::string_view line) {
      options.print(options.user, std::string(line).c_str());
    };
  }
  return result;
}

ppc_model::ppc_model(Model bound) : model(std::move(bound)) {
  for (const OutputVariable& variable : model.variables()) {
    for (const OutputArray& array : variable.arrays) {
      variables.push_back({.name = array.name.c_str(),
                           .block = static_cast<ppc_block>(variable.block),
                           .is_integer = array.is_integer,
                           .rank = array.shape.size(),
                           .shape = array.shape.data(),
                           .first_column = array.first_column,
                           .strides = array.strides.data()});
    }
  }
}

void ppc_model_defaults(ppc_model_options* options, size_t size) { fill_options(options, size, kDefaults); }

ppc_error* ppc_model_new(const ppc_program* program, const ppc_data* data, const ppc_model_options* options,
                         ppc_model** model) {
  return create_handle(model,
                       [&] { return Model(unwrap(program), copy_data(data), read_model_options(options)); });
}

ppc_error* ppc_model_with_data(const ppc_model* model, const ppc_data* data, uint64_t seed,
                               ppc_model** rebound) {
  return create_handle(rebound, [&] { return unwrap(model).with_data(copy_data(data), seed); });
}

const char* ppc_model_data_account(const ppc_model* model) {
  return model != nullptr ? model->model.data_account().c_str() : nullptr;
}

void ppc_model_free(ppc_model* model) { delete model; }

size_t ppc_model_dimension(const ppc_model* model) { return model != nullptr ? model->model.dimension() : 0; }

ppc_error* ppc_model_coordinate_name(const ppc_model* model, size_t coordinate, const char** name) {
  return catch_errors([&] {
    const Model& bound = unwrap(model);
    std::call_once(model->coordinates_named,
                   [&] { model->coordinate_names = bound.unconstrained_names(NameOrder::Point); });
    *non_null(name, "`name`") = get_element(model->coordinate_names, coordinate).c_str();
  });
}

size_t ppc_model_column_count(const ppc_model* model, ppc_block last) {
  return model != nullptr ? model->model.column_count(static_cast<Block>(last)) : 0;
}

ppc_error* ppc_model_column_name(const ppc_model* model, size_t column, const char** name) {
  return catch_errors(
      [&] { *non_null(name, "`name`") = get_element(unwrap(model).column_names(), column).c_str(); });
}

size_t ppc_model_variable_count(const ppc_model* model) {
  return model != nullptr ? model->variables.size() : 0;
}

ppc_error* ppc_model_variable(const ppc_model* model, size_t index, ppc_variable* variable) {
  return catch_errors(
      [&] { *non_null(variable, "`variable`") = get_element(non_null(model, "`model`")->variables, index); });
}

// Programs, host functions, and calls of a program's functions.
#include <fmt/core.h>

#include "interfaces/c/handles.h"
#include "ppc/functions.h"

using namespace ppc;
using namespace ppc::c;

struct ppc_functions {
  Functions functions;
};

struct ppc_results {
  std::vector<DataValue> values;
};

namespace {

ppc_array to_array(std::span<const std::int64_t> shape, std::span<const double> values) {
  return {shape.size(), shape.data(), values.size(), values.data()};
}

HostFunction wrap_host_function(const ppc_host_function& function) {
  return [call = non_null(function.call, "a host function's `call`"),
          user = function.user](std::span<const HostArgument> arguments) {
    std::vector<ppc_array> arrays;
    std::vector<double*> gradients;
    arrays.reserve(arguments.size());
    gradients.reserve(arguments.size());
    for (const HostArgument& argument : arguments) {
      arrays.push_back(to_array(argument.shape, argument.values));
      gradients.push_back(argument.gradient.empty() ? nullptr : argument.gradient.data());
    }
    double result = 0;
    throw_if_failed(call(user, arrays.data(), arrays.size(), &result, gradients.data()));
    return result;
  };
}

ProgramOptions read_program_options(const ppc_program_options* given) {
  const ppc_program_options options = read_options(given, {});
  ProgramOptions result{.include_paths = to_paths(options.include_paths, options.include_path_count)};
  for (const ppc_host_function& function :
       make_span(options.host_functions, options.host_function_count, "`host_functions`")) {
    if (!result.host_functions
             .emplace(non_null(function.name, "a host function's `name`"), wrap_host_function(function))
             .second) {
      throw Error(DiagnosticCode::Argument,
                  fmt::format("there are two host functions called `{}`", function.name));
    }
  }
  return result;
}

}  // namespace

ppc_program::ppc_program(Program checked) : program(std::move(checked)) {
  for (const std::string& warning : program.warnings())
    warnings += warning.ends_with('\n') ? warning : warning + '\n';
}

void ppc_program_defaults(ppc_program_options* options, size_t size) { fill_options(options, size, {}); }

ppc_error* ppc_program_from_file(const char* file, const ppc_program_options* options,
                                 ppc_program** program) {
  return create_handle(
      program, [&] { return Program::from_file(non_null(file, "`file`"), read_program_options(options)); });
}

ppc_error* ppc_program_from_source(const char* source, const char* name, const ppc_program_options* options,
                                   ppc_program** program) {
  return create_handle(program, [&] {
    return Program::from_source(non_null(source, "`source`"), non_null(name, "`name`"),
                                read_program_options(options));
  });
}

const char* ppc_program_warnings(const ppc_program* program) {
  return program != nullptr ? program->warnings.c_str() : nullptr;
}

void ppc_program_free(ppc_program* program) { delete program; }

ppc_error* ppc_functions_new(const ppc_program* program, const ppc_model_options* options,
                             ppc_functions** functions) {
  return create_handle(
      functions, [&] { return ppc_functions{Functions(unwrap(program), read_model_options(options))}; });
}

ppc_error* ppc_functions_call(const ppc_functions* functions, const char* name, const ppc_array* arguments,
                              size_t count, ppc_rng* rng, ppc_results** results) {
  return create_handle(results, [&] {
    if (std::string_view(non_null(name, "`name`")).ends_with("_rng")) non_null(rng, "`rng`");
    static Rng unused_rng(0, 0);  // Only `_rng` functions use the generator.
    std::vector<DataValue> values;
    for (const ppc_array& array : make_span(arguments, count, "`arguments`"))
      values.push_back(to_data_value(array, "an argument"));
    return ppc_results{non_null(functions, "`functions`")
                           ->functions.call(name, values, rng != nullptr ? rng->rng : unused_rng)};
  });
}

void ppc_functions_free(ppc_functions* functions) { delete functions; }

size_t ppc_results_count(const ppc_results* results) {
  return results != nullptr ? results->values.size() : 0;
}

ppc_error* ppc_results_get(const ppc_results* results, size_t index, ppc_array* array) {
  return catch_errors([&] {
    const DataValue& value = get_element(non_null(results, "`results`")->values, index);
    *non_null(array, "`array`") = to_array(value.shape, value.reals);
  });
}

void ppc_results_free(ppc_results* results) { delete results; }

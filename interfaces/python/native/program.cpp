#include <stdexcept>

#include "interfaces/python/native/module.h"
#include "ppc/encoding.h"
#include "ppc/functions.h"
#include "ppc/random.h"

namespace ppc::python {
namespace {

namespace fs = std::filesystem;
using namespace nb::literals;

/// The library cannot propagate Python's exceptions, so a KeyboardInterrupt in a callback is made pending
/// again.
bool reschedule_interrupt(const nb::python_error& error) {
  return error.matches(PyExc_KeyboardInterrupt) && PyErr_SetInterruptEx(SIGINT) == 0;
}

void print_line(std::string_view line) {
  run_with_gil([&] {
    try {
      nb::module_::import_("builtins").attr("print")(to_str(std::string(line) + '\n'), "end"_a = "");
    } catch (nb::python_error& error) {
      if (!reschedule_interrupt(error)) error.discard_as_unraisable("a model's print");
    }
  });
}

/// `function` takes the arguments and a flag for each required gradient, and returns the value and those
/// gradients.
double call_host(nb::handle function, std::span<const HostArgument> arguments) {
  nb::list values;
  nb::list needs_gradient;
  for (const HostArgument& argument : arguments) {
    values.append(copy_to_array(argument.values, argument.shape));
    needs_gradient.append(!argument.gradient.empty());
  }
  const nb::object result = function(values, needs_gradient);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::span<double> gradient = arguments[i].gradient;
    if (gradient.empty()) continue;
    const Reals given = as_vector(result[1][i], "gradient");
    std::copy_n(given.values.begin(), std::min(given.values.size(), gradient.size()), gradient.begin());
  }
  return nb::cast<double>(result[0]);
}

[[noreturn]] void throw_as_cpp_exception(const nb::python_error& error) {
  if (reschedule_interrupt(error)) throw Cancelled();
  const nb::module_ messages = nb::module_::import_("ppc._messages");
  const auto text = nb::cast<std::string>(messages.attr("format_host_exception")(error.value()));
  if (error.matches(messages.attr("Reject"))) throw std::domain_error(text);
  throw std::runtime_error(text);
}

HostFunction to_host_function(nb::handle function) {
  // The library copies and destroys its functions on any thread.
  const std::shared_ptr<PyObject> held(function.inc_ref().ptr(), [](PyObject* object) {
    if (Py_IsInitialized() != 0) run_with_gil([&] { Py_DECREF(object); });
  });
  return [held](std::span<const HostArgument> arguments) {
    return run_with_gil([&] {
      try {
        return call_host(held.get(), arguments);
      } catch (const nb::python_error& error) {
        throw_as_cpp_exception(error);
      }
    });
  };
}

HostFunctions to_host_functions(const nb::dict& functions) {
  HostFunctions all;
  for (const auto& [name, function] : functions)
    all[nb::cast<std::string>(name)] = to_host_function(function);
  return all;
}

/// Returns whether `type` holds ints, its rank, and its fields.
nb::tuple describe(const ValueType& type) {
  nb::list fields;
  for (const ValueType& field : type.fields) fields.append(describe(field));
  return nb::make_tuple(type.element == ValueType::Element::Int, type.rank, fields);
}

nb::dict declarations(const Program& program, Block block) {
  nb::dict types;
  for (const DeclaredVariable& variable : program.variables()) {
    if (variable.block == block) types[variable.name.c_str()] = describe(variable.type);
  }
  return types;
}

using InvalidElements =
    std::vector<std::tuple<std::size_t, std::string, bool>>;  // Position, reason, is missing.

void bind_values(nb::module_& module) {
  nb::class_<Values>(module, "Values")
      .def(nb::init<>())
      .def("set",
           [](Values& self, const std::string& name, nb::handle numbers, const std::string& origin,
              const InvalidElements& invalid_elements, std::size_t invalid_count, const std::string& error) {
             DataValue& value = self.data[name] = to_value(numbers);
             value.origin = origin;
             value.error_message = error;
             value.invalid_count = invalid_count;
             for (const auto& [position, reason, is_missing] : invalid_elements)
               value.invalid_elements.push_back(
                   {.position = position, .reason = reason, .is_missing = is_missing});
           })
      .def("impute", [](Values& self, const std::string& name) { self.data.at(name).is_imputed = true; })
      .def(
          "make_table",
          [](Values& self, const std::map<std::string, std::vector<std::string>>& levels,
             std::vector<std::size_t> lines, const std::vector<std::string>& unused,
             std::size_t dropped_row_count) {
            const auto table = std::make_shared<TableRecord>(TableRecord{
                .lines = std::move(lines), .unused_columns = unused, .dropped_row_count = dropped_row_count});
            for (const auto& [name, texts] : levels) {
              self.data.at(name).table = table;
              self.data.at(name).columns = {{name, texts}};
            }
          })
      .def("restore_columns",
           [](Values& self, const std::string& encoding) {
             parse_encoding(encoding).restore_columns(self.data);
           })
      .def("names",
           [](const Values& self) {
             nb::list names;
             for (const auto& [name, value] : self.data) names.append(to_str(name));
             return names;
           })
      .def("arrays", [](const Values& self) {
        nb::dict arrays;
        for (const auto& [name, value] : self.data) arrays[to_str(name)] = from_value(value);
        return arrays;
      });
  module.def("read_values",
             [](const fs::path& file) { return Values{run_without_gil([&] { return read_data(file); })}; });
}

nb::list call_function(const Functions& functions, const std::string& name, const nb::list& arrays,
                       std::uint64_t seed) {
  std::vector<DataValue> arguments;
  for (const nb::handle array : arrays) arguments.push_back(to_value(array));
  const std::vector<DataValue> values = run_interruptibly(shared_cancel_flag, [&] {
    Rng rng(seed, 1);
    return functions.call(name, arguments, rng);
  });
  nb::list results;
  for (const DataValue& value : values) results.append(from_value(value));
  return results;
}

}  // namespace

ModelOptions default_model_options() { return {.print = print_line, .cancel = &shared_cancel_flag}; }

void bind_program(nb::module_& module) {
  bind_values(module);
  module.def("parse_file",
             [](const fs::path& file, const std::vector<fs::path>& includes, const nb::dict& hosts) {
               const ProgramOptions options{includes, to_host_functions(hosts)};
               return run_without_gil([&] { return Program::from_file(file, options); });
             });
  module.def("parse_source",
             [](const std::string& source, const std::vector<fs::path>& includes, const nb::dict& hosts) {
               const ProgramOptions options{includes, to_host_functions(hosts)};
               return run_without_gil([&] { return Program::from_source(source, "model.stan", options); });
             });
  module.def("parse_bundle", [](const nb::bytes& bundle, const nb::dict& hosts) {
    const HostFunctions functions = to_host_functions(hosts);
    const std::string_view text(bundle.c_str(), bundle.size());
    return run_without_gil([&] { return Program::from_bundle(text, functions); });
  });
  nb::class_<Program>(module, "Program")
      .def("bundle",
           [](const Program& self) {
             const std::string bundle = self.bundle();
             return nb::bytes(bundle.data(), bundle.size());
           })
      .def("source", [](const Program& self) { return to_str(self.source()); })
      .def("warnings",
           [](const Program& self) {
             nb::list texts;
             for (const std::string& warning : self.warnings()) texts.append(to_str(warning));
             return texts;
           })
      .def("function_names", &Program::function_names)
      .def("data_types", [](const Program& self) { return declarations(self, Block::Data); })
      .def("parameter_types", [](const Program& self) { return declarations(self, Block::Parameters); })
      .def("read_data",
           [](const Program& self, const std::vector<fs::path>& files, const std::string& encoding,
              const std::vector<std::string>& imputed, bool drop_incomplete) {
             const DataSources sources{.files = files,
                                       .encoding = parse_encoding(encoding),
                                       .imputed = imputed,
                                       .drops_incomplete_rows = drop_incomplete};
             return Values{run_without_gil([&] { return self.read_data(sources); })};
           })
      .def("functions", [](const Program& self) { return Functions(self, default_model_options()); });
  nb::class_<Functions>(module, "Functions").def("call", call_function);
}

}  // namespace ppc::python

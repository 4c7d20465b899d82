#include <algorithm>
#include <cmath>
#include <limits>

#include "interfaces/python/native/module.h"
#include "ppc/encoding.h"
#include "ppc/methods.h"
#include "ppc/random.h"
#include "ppc/warnings.h"

namespace ppc::python {
namespace {

SharedModel bind(const Program& program, const Values& values, std::uint64_t seed, bool optimize,
                 const std::string& encoding, const std::string& derivation) {
  ModelOptions options = default_model_options();
  options.derivation = Derivation::from_fingerprint(derivation);
  options.seed = seed;
  options.optimize = optimize;
  options.encoding = parse_encoding(encoding);
  return SharedModel(
      run_interruptibly(shared_cancel_flag, [&] { return Model(program, values.data, options); }));
}

SharedModel with_data(const SharedModel& self, const Values& values, std::uint64_t seed) {
  return SharedModel(
      run_interruptibly(shared_cancel_flag, [&] { return self.model.with_data(values.data, seed); }));
}

SharedModel with_encoding(const SharedModel& self, const std::string& encoding) {
  return SharedModel(run_interruptibly(shared_cancel_flag,
                                       [&] { return self.model.with_encoding(parse_encoding(encoding)); }));
}

SharedModel with_derivation(const SharedModel& self, const std::string& derivation) {
  return SharedModel(run_interruptibly(shared_cancel_flag, [&] {
    return self.model.with_derivation(Derivation::from_fingerprint(derivation));
  }));
}

/// Returns the encoding of the bound data, the one in the options, and the one that results store.
nb::tuple get_encodings(const SharedModel& self) {
  const DataEncoding& requested = self.model.options().encoding;
  return nb::make_tuple(to_str(format_encoding(self.model.encoding())),
                        to_str(requested.has_levels() ? format_encoding(requested) : ""),
                        to_str(format_model_encoding(self.model)));
}

nb::list format_warnings(const SharedModel& self) {
  nb::list texts;
  for (const Diagnostic& warning :
       run_interruptibly(shared_cancel_flag, [&] { return find_warnings(self.model); }))
    texts.append(to_str(format_diagnostic(warning, {format_keyword, false})));
  return texts;
}

/// Returns for each array its name, whether it holds ints, its shape, first column, strides and block.
nb::list layout(const SharedModel& self) {
  nb::list arrays;
  for (const OutputVariable& variable : self.model.variables()) {
    for (const OutputArray& a : variable.arrays)
      arrays.append(nb::make_tuple(a.name, a.is_integer, a.shape, a.first_column, a.strides,
                                   static_cast<int>(variable.block)));
  }
  return arrays;
}

double log_density(SharedModel& self, nb::handle point, bool drop_constants, bool jacobian) {
  const Reals x = as_vector(point, "point");
  return self.evaluate({}, [&](Evaluator& e) { return e.log_density(x.values, {drop_constants, jacobian}); });
}

nb::tuple log_density_gradient(SharedModel& self, nb::handle point, bool drop_constants, bool jacobian) {
  const Reals x = as_vector(point, "point");
  const Reals gradient = new_reals(x.values.size());
  const double value = self.evaluate({drop_constants, jacobian}, [&](Evaluator& e) {
    return e.log_density_gradient(x.values, gradient.values);
  });
  if (!(value > -std::numeric_limits<double>::infinity())) std::ranges::fill(gradient.values, std::nan(""));
  return nb::make_tuple(value, gradient.array);
}

double directional_derivative(SharedModel& self, nb::handle point, nb::handle direction, bool jacobian) {
  const Reals x = as_vector(point, "point");
  const Reals v = as_vector(direction, "direction");
  return self.evaluate({.jacobian = jacobian},
                       [&](Evaluator& e) { return e.directional_derivative(x.values, v.values); });
}

nb::object hessian_product(SharedModel& self, nb::handle point, nb::handle direction, bool jacobian) {
  const Reals x = as_vector(point, "point");
  const Reals v = as_vector(direction, "direction");
  const Reals product = new_reals(self.model.dimension());
  self.evaluate({.jacobian = jacobian},
                [&](Evaluator& e) { return e.hessian_product(x.values, v.values, product.values); });
  return product.array;
}

nb::object hessian(SharedModel& self, nb::handle point, bool jacobian) {
  const Reals x = as_vector(point, "point");
  const auto size = static_cast<std::int64_t>(self.model.dimension());
  const Reals matrix = new_reals(std::array{size, size});
  self.evaluate({.jacobian = jacobian}, [&](Evaluator& e) { return e.hessian(x.values, matrix.values); });
  return matrix.array;
}

nb::object explain_rejection(SharedModel& self, nb::handle point) {
  const Reals x = as_vector(point, "point");
  const auto reason = self.evaluate({}, [&](Evaluator& e) {
    return e.explain_rejection(x.values)
               ? std::optional(format_diagnostic(e.get_last_failure(), {format_keyword}))
               : std::nullopt;
  });
  return reason ? nb::object(to_str(*reason)) : nb::none();
}

/// Returns the columns up to the block `last`, which is a `Block` as an int.
nb::object columns_at(SharedModel& self, nb::handle point, int last, std::uint64_t seed) {
  const Reals x = as_vector(point, "point");
  const auto block = static_cast<Block>(last);
  const Reals values = new_reals(self.model.column_count(block));
  const auto failure = self.evaluate({}, [&](Evaluator& e) {
    Rng rng(seed, 1);
    const bool has_failed = block == Block::GeneratedQuantities
                                ? e.generate(x.values, rng, values.values).has_value()
                                : e.constrain(x.values, block, values.values).has_value();
    return has_failed ? std::optional(e.get_last_failure()) : std::nullopt;
  });
  if (failure) throw Error(*failure);
  return values.array;
}

nb::object unconstrain(const SharedModel& self, const Values& values) {
  return copy_to_array(
      run_interruptibly(shared_cancel_flag, [&] { return unconstrain_parameters(self.model, values.data); }));
}

}  // namespace

void bind_model(nb::module_& module) {
  module.def("bind", bind);
  nb::class_<SharedModel>(module, "Model")
      .def("with_data", with_data)
      .def("with_encoding", with_encoding)
      .def("with_derivation", with_derivation)
      .def("get_derivation",
           [](const SharedModel& self) { return to_str(self.model.options().derivation.format()); })
      .def("get_encodings", get_encodings)
      .def("name", [](const SharedModel& self) { return to_str(self.model.name()); })
      .def("data", [](const SharedModel& self) { return Values{self.model.data()}; })
      .def("data_account", [](const SharedModel& self) { return to_str(self.model.data_account()); })
      .def("dimension", [](const SharedModel& self) { return self.model.dimension(); })
      .def("options",
           [](const SharedModel& self) {
             return std::pair(self.model.options().seed, self.model.options().optimize);
           })
      .def("unused_starts", [](const SharedModel& self,
                               const Values& starts) { return unused_starts(self.model, starts.data); })
      .def("find_warnings", format_warnings)
      .def("layout", layout)
      .def("log_density", log_density)
      .def("log_density_gradient", log_density_gradient)
      .def("directional_derivative", directional_derivative)
      .def("hessian_product", hessian_product)
      .def("hessian", hessian)
      .def("explain_rejection", explain_rejection)
      .def("columns_at", columns_at)
      .def("unconstrain", unconstrain);
}

}  // namespace ppc::python

#pragma once
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <memory>
#include <vector>

#include "interfaces/python/native/arrays.h"
#include "interfaces/python/native/interrupts.h"
#include "ppc/diagnostics.h"
#include "ppc/model.h"

/// `ppc._native`, whose functions `_native.pyi` lists. It converts values and releases the GIL; names,
/// defaults and documentation are the Python package's.
namespace ppc::python {

/// Wraps `Data` in an opaque object, so that no conversion copies it.
struct Values {
  Data data;
};

/// A model, with a pool of evaluators for calls from any thread.
class SharedModel {
 public:
  explicit SharedModel(Model bound) : model(std::move(bound)) {}
  SharedModel(SharedModel&&) = default;

  /// Calls `work` with exclusive use of an evaluator, without the GIL.
  auto evaluate(DensityTerms terms, const auto& work) {
    std::vector<std::unique_ptr<Worker>>& idle =
        idle_[(terms.drop_constants ? 2 : 0) + (terms.jacobian ? 1 : 0)];
    std::unique_ptr<Worker> worker;
    if (idle.empty()) {
      worker = std::make_unique<Worker>();
      worker->evaluator = run_without_gil([&] { return model.evaluator(terms, 1, &worker->cancel); });
    } else {
      worker = std::move(idle.back());
      idle.pop_back();
    }
    auto result = run_interruptibly(worker->cancel, [&] { return work(*worker->evaluator); });
    idle.push_back(std::move(worker));
    return result;
  }

  Model model;

 private:
  struct Worker {
    CancelFlag cancel = false;
    std::unique_ptr<Evaluator> evaluator;
  };
  std::array<std::vector<std::unique_ptr<Worker>>, 4>
      idle_;  ///< One pool per value of `DensityTerms`. The GIL guards them.
};

/// Returns options that send a model's output to `sys.stdout`, and cancel its work on `shared_cancel_flag`.
[[nodiscard]] ModelOptions default_model_options();

/// The `OptionFormatter` of Python, which returns the keyword argument.
[[nodiscard]] std::optional<std::string> format_keyword(const OptionReference& reference);

/// Returns the message of the `ppc.Error` for `error`.
[[nodiscard]] std::string format_error(const Error& error);

/// Returns a tuple per finding, with the fields of Python's `Finding`.
[[nodiscard]] nb::list to_list(std::span<const Finding> findings,
                               const OptionFormatter& format_option = format_keyword);

void bind_program(nb::module_& module);
void bind_model(nb::module_& module);
void bind_posterior(nb::module_& module);
void bind_inference(nb::module_& module);
void bind_model_checks(nb::module_& module);

}  // namespace ppc::python

#include "ppc/model_checks.h"

#include <nanobind/stl/tuple.h>

#include "interfaces/python/native/module.h"
#include "ppc/posterior.h"

namespace ppc::python {
namespace {

// These cross process boundaries, so they are plain tuples in Python.
using RefitTuple = std::tuple<std::uint64_t, std::vector<std::size_t>, std::vector<double>>;
using ResultTuple = std::tuple<std::vector<double>, bool, std::string>;
/// The seed, threads, chains, draws and target acceptance.
using SamplingTuple = std::tuple<std::uint64_t, int, int, int, double>;

template <class Struct, class Tuple>
std::vector<Struct> from_tuples(const std::vector<Tuple>& tuples) {
  std::vector<Struct> values;
  values.reserve(tuples.size());
  for (const Tuple& tuple : tuples) values.push_back(std::make_from_tuple<Struct>(tuple));
  return values;
}

/// Calls `work` on another thread, with options that Ctrl-C cancels.
auto run_with_options(const SamplingTuple& sampling, const auto& work) {
  CancelFlag cancel = false;
  SampleOptions options{.cancel = &cancel};
  std::tie(options.seed, options.threads, options.chains, options.draws, options.target_acceptance) =
      sampling;
  return run_in_worker_thread(cancel, [&] { return work(options); });
}

void bind_plans(nb::module_& module) {
  nb::class_<RefitPlan>(module, "RefitPlan").def("get_refits", [](const RefitPlan& self) {
    std::vector<RefitTuple> refits;
    refits.reserve(self.refits.size());
    for (const Refit& refit : self.refits) refits.emplace_back(refit.seed, refit.held_out, refit.simulation);
    return refits;
  });
  module.def("plan_kfold", [](const SharedModel& model, int fold_count, std::uint64_t seed,
                              const std::vector<double>& groups) {
    return run_interruptibly(shared_cancel_flag,
                             [&] { return plan_kfold(model.model, {fold_count, seed, groups}); });
  });
  module.def("plan_exact_loo",
             [](const SharedModel& model, const Posterior& posterior, const SamplingTuple& sampling) {
               return run_with_options(sampling, [&](const SampleOptions& options) {
                 return plan_exact_loo(model.model, posterior.fit(), options);
               });
             });
  module.def("plan_calibration",
             [](const SharedModel& model, int simulation_count, const SamplingTuple& sampling) {
               return run_with_options(sampling, [&](const SampleOptions& options) {
                 return plan_calibration(model.model, simulation_count, options);
               });
             });
  module.def("run_refits", [](const SharedModel& model, const std::vector<RefitTuple>& refits,
                              const SamplingTuple& sampling) {
    return run_with_options(sampling, [&](const SampleOptions& options) {
      std::vector<ResultTuple> results;
      for (const RefitResult& result : run_refits(model.model, from_tuples<Refit>(refits), options))
        results.emplace_back(result.values, result.is_reliable, result.failure);
      return results;
    });
  });
}

nb::tuple summarize_elpd(const RefitPlan& plan, const std::vector<ResultTuple>& results) {
  const CrossValidation summary = summarize_cross_validation(plan, from_tuples<RefitResult>(results));
  return nb::make_tuple(summary.elpd.value, summary.elpd.se, copy_to_array(summary.pointwise_elpd),
                        to_list(summary.findings));
}

nb::tuple summarize_ranks(const SharedModel& model, const RefitPlan& plan,
                          const std::vector<ResultTuple>& results) {
  const Calibration summary = summarize_calibration(model.model, plan, from_tuples<RefitResult>(results));
  nb::list rows;
  for (const Calibration::Quantity& quantity : summary.quantities)
    rows.append(nb::make_tuple(quantity.name, quantity.ranks, quantity.p_value));
  return nb::make_tuple(rows, to_str(format_check(summary, TableFormat::Text)), to_list(summary.findings));
}

nb::tuple measure_sensitivity(const SharedModel& model, const Posterior& posterior, int threads) {
  const Sensitivity summary = run_interruptibly(
      shared_cancel_flag, [&] { return compute_sensitivity(model.model, posterior.fit(), threads); });
  nb::list rows;
  for (const Sensitivity::Parameter& parameter : summary.parameters)
    rows.append(
        nb::make_tuple(parameter.name, parameter.prior, parameter.likelihood, parameter.get_diagnosis()));
  return nb::make_tuple(rows, to_list(summary.findings));
}

}  // namespace

void bind_model_checks(nb::module_& module) {
  bind_plans(module);
  module.def("summarize_cross_validation", summarize_elpd);
  module.def("summarize_calibration", summarize_ranks);
  module.def("compute_sensitivity", measure_sensitivity);
}

}  // namespace ppc::python

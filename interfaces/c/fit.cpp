#include "interfaces/c/fit.h"

#include "interfaces/c/boundary.h"
#include "ppc/summary_table.h"

using namespace ppc;
using namespace ppc::c;

namespace {

const Posterior& get_posterior(const ppc_fit* fit) { return non_null(fit, "`fit`")->posterior; }

}  // namespace

ppc_fit::ppc_fit(Posterior draws) : posterior(std::move(draws)) {
  if (posterior.length() == 0) {
    verdict_text = "There are no draws.\n";
    return;
  }
  names = posterior.names();
  summary_text = summary_table(names, posterior.summaries, {.abridge = true});
  verdict_text = ppc::verdict_text(posterior.verdict);
}

void ppc_fit_free(ppc_fit* fit) { delete fit; }

size_t ppc_fit_chain_count(const ppc_fit* fit) { return fit != nullptr ? fit->posterior.chains.size() : 0; }

size_t ppc_fit_draw_count(const ppc_fit* fit) { return fit != nullptr ? fit->posterior.length() : 0; }

size_t ppc_fit_column_count(const ppc_fit* fit) { return fit != nullptr ? fit->posterior.columns.size() : 0; }

ppc_error* ppc_fit_column_name(const ppc_fit* fit, size_t column, const char** name) {
  return catch_errors(
      [&] { *non_null(name, "`name`") = get_element(get_posterior(fit).columns, column).c_str(); });
}

const double* ppc_fit_values(const ppc_fit* fit) {
  return fit != nullptr ? fit->posterior.values.data() : nullptr;
}

bool ppc_fit_was_cancelled(const ppc_fit* fit) { return fit != nullptr && fit->posterior.cancelled; }

ppc_error* ppc_fit_save(const ppc_fit* fit, const char* directory) {
  return catch_errors([&] { save(get_posterior(fit), non_null(directory, "`directory`")); });
}

size_t ppc_fit_summary_count(const ppc_fit* fit) {
  return fit != nullptr ? fit->posterior.summaries.size() : 0;
}

ppc_error* ppc_fit_summary(const ppc_fit* fit, size_t index, ppc_summary* summary) {
  return catch_errors([&] {
    const Summary& found = get_element(get_posterior(fit).summaries, index);
    *non_null(summary, "`summary`") = {
        .name = fit->names[index].c_str(),
        .mean = found.mean,
        .mcse = found.mcse,
        .sd = found.sd,
        .quantiles = {found.quantiles[0], found.quantiles[1], found.quantiles[2]},
        .ess_bulk = found.ess_bulk,
        .ess_tail = found.ess_tail,
        .rhat = found.rhat};
  });
}

const char* ppc_fit_summary_text(const ppc_fit* fit) {
  return fit != nullptr ? fit->summary_text.c_str() : nullptr;
}

bool ppc_fit_is_trusted(const ppc_fit* fit) {
  return ppc_fit_draw_count(fit) > 0 && fit->posterior.verdict.ok();
}

const char* ppc_fit_verdict_text(const ppc_fit* fit) {
  return fit != nullptr ? fit->verdict_text.c_str() : nullptr;
}

#include "runtime/driver/compatibility.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ppc/model.h"
#include "runtime/storage/chain_file.h"
#include "runtime/storage/run_json.h"
#include "support/fingerprint.h"

namespace ppc {
namespace {

/// Formats the value of any run option.
struct OptionValueFormatter {
  std::string operator()(const auto& value) const { return fmt::to_string(value); }
  template <class T>
  std::string operator()(const std::optional<T>& value) const {
    return value ? fmt::to_string(*value) : "automatic";
  }
  std::string operator()(bool is_on) const { return is_on ? "on" : "off"; }
  std::string operator()(Adaptation adaptation) const { return std::string(get_adaptation_name(adaptation)); }
  std::string operator()(MetricForm form) const {
    return fmt::format("{}{}", form == MetricForm::Automatic ? "automatic " : "", get_metric_name(form));
  }
  std::string operator()(const std::vector<std::string>& variables) const {
    return variables.empty() ? "all" : fmt::to_string(fmt::join(variables, ","));
  }
  std::string operator()(const std::vector<std::vector<double>>& metrics) const {
    return fingerprint(fmt::format("{}", metrics));
  }
  std::string operator()(const StanAdaptationOptions& s) const {
    return fmt::format("windows {}, {}, {} with dual averaging {}, {}, {}", s.init_buffer, s.window,
                       s.term_buffer, s.gamma, s.kappa, s.t0);
  }
};

}  // namespace

void check_resumable(const Checkpoint& saved, const Model& model, const RunOptions& options,
                     const std::filesystem::path& directory) {
  const auto check_equal = [&](std::string_view description, const auto& old_value, const auto& new_value) {
    const std::string old_text = OptionValueFormatter()(old_value);
    const std::string new_text = OptionValueFormatter()(new_value);
    if (old_text == new_text) return;
    throw Error(DiagnosticCode::Mismatch,
                fmt::format("cannot resume the run in {}: its {} was {}, and is now {}", directory.string(),
                            description, old_text, new_text),
                "restore the original value, or start a new run");
  };
  for_each_run_option([&](const RunOptionInfo& info, auto member) {
    if (info.policy == ResumePolicy::MustMatch)
      check_equal(info.description, saved.options.*member, options.*member);
  });
  check_equal("model's fingerprint", saved.model_fingerprint, model.fingerprint());
  check_equal("data's fingerprint", saved.data_fingerprint, model.data_fingerprint());
  if (saved.chains.empty())
    check_equal("number of sets of initial values", saved.init_count, options.inits.size());
}

void check_shared_directory(const Model& model, const std::filesystem::path& directory) {
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(directory)) {
    // A run that fails to start may remove its empty file at any time.
    std::error_code error;
    if (file.extension() != ".csv" || file_size(file, error) == 0 || error || !storage::is_stan_csv(file))
      continue;
    storage::HeaderValues settings = storage::read_settings(file);
    if (!settings.contains("data_fingerprint")) continue;
    const bool is_same_model = settings["model_fingerprint"] == model.fingerprint();
    // One match is enough, since that chain was checked against the others when it started.
    if (is_same_model && settings["data_fingerprint"] == model.data_fingerprint()) return;
    throw Error(
        DiagnosticCode::Mismatch,
        fmt::format("{} is a chain of {}", file.string(), is_same_model ? "other data" : "another model"),
        "give all the chains in a directory the same model, data and seed");
  }
}

}  // namespace ppc

#include "interfaces/cli/results.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "interfaces/console/console.h"
#include "interfaces/console/inputs.h"
#include "ppc/loo.h"

namespace ppc::cli {
namespace {

namespace fs = std::filesystem;

/// Splits each list at its commas, but not at those of `m[1,2]`.
std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    items.emplace_back();
    bool in_brackets = false;
    for (const char c : list) {
      in_brackets = c == '[' || (in_brackets && c != ']');
      if (c == ',' && !in_brackets) {
        items.emplace_back();
      } else if (c != ' ') {
        items.back() += c;
      }
    }
  }
  return items;
}

Fit load_fit(const std::vector<std::string>& paths, const std::vector<std::string>& variables, int threads) {
  return read_draws(paths, {split_lists(variables), threads});
}

/// Tables need the program, whose declarations determine which columns fill which variables.
Data read_report_data(const std::optional<Program>& program, const DataSources& sources) {
  if (sources.files.empty() && sources.settings.empty()) return {};
  if (program) return program->read_data(sources);
  const Hint hint = "without --model, the data must be one JSON file or R dump";
  if (sources.files.size() != 1)
    throw Error(DiagnosticCode::Argument, "only the program can say how these data fit together", hint);
  try {
    return read_data(sources.files[0]);
  } catch (const Error& error) {
    std::vector<Diagnostic> diagnostics = error.get_diagnostics();
    std::vector<Hint::Part>& parts = diagnostics.back().hint.parts;
    if (!parts.empty()) parts.emplace_back("; ");
    parts.append_range(hint.parts);
    throw Error(std::move(diagnostics));
  }
}

Fit load_log_likelihood(const std::vector<std::string>& paths, const ResultsArguments& arguments) {
  try {
    return load_fit(paths, {arguments.log_likelihood}, arguments.threads);
  } catch (const Error& error) {
    std::vector<Diagnostic> diagnostics = error.get_diagnostics();
    if (diagnostics.front().code != DiagnosticCode::Argument) throw;
    diagnostics.push_back({.severity = Severity::Note,
                           .message =
                               "`ppc run --log-lik` derives the log likelihood, and `ppc generate --log-lik` "
                               "does so for a finished run"});
    throw Error(std::move(diagnostics));
  }
}

}  // namespace

void summary(const ResultsArguments& arguments) {
  const Fit fit = load_fit(arguments.paths, arguments.variables, arguments.threads);
  const SummaryStyle style{arguments.format, arguments.quantiles,
                           arguments.variables.empty() && isatty(STDOUT_FILENO) != 0};
  const std::vector<Summary> summaries = fit.draws.summarize(arguments.threads, style.probabilities);
  print(summary_table(fit.names, summaries, style));
  // The table has no column for divergences, and the warnings of a job array's tasks may have gone unread.
  const auto is_serious = [](const Finding& finding) {
    return finding.serious && finding.kind != "unjudged";
  };
  if (std::ranges::any_of(compute_verdict(fit, summaries, arguments.threads).findings, is_serious)) {
    show("");
    show_diagnostic({.severity = Severity::Warning,
                     .code = DiagnosticCode::Convergence,
                     .message = "there is reason to doubt these draws.",
                     .hint = "see what `ppc diagnose` says of them"});
  }
}

int diagnose(const ResultsArguments& arguments) {
  const Fit fit = load_fit(arguments.paths, {}, arguments.threads);
  const Verdict verdict = compute_verdict(fit, fit.draws.summarize(arguments.threads), arguments.threads);
  print(arguments.format == TableFormat::Json ? format_verdict_json(verdict) : verdict_text(verdict));
  return arguments.strict && !verdict.ok() ? kBadVerdictStatus : 0;
}

int compare(const ResultsArguments& arguments) {
  std::vector<Fit> fits;
  for (const std::string& run : arguments.paths) {
    std::vector<std::string> paths{run};
    if (!fs::exists(run)) boost::split(paths, run, [](char c) { return c == ','; });
    fits.push_back(load_log_likelihood(paths, arguments));
  }
  const Comparison comparison = ppc::compare(arguments.paths, fits, arguments.threads);
  print(format_comparison_table(comparison, arguments.format));
  for (const Finding& finding : comparison.findings) show("\n" + finding.text());
  return arguments.strict && !comparison.findings.empty() ? kBadVerdictStatus : 0;
}

void show_summary(std::span<const std::string> names, std::span<const Summary> summaries,
                  const Verdict& verdict) {
  print(summary_table(names, summaries, {.abridge = isatty(STDOUT_FILENO) != 0}));
  for (const Finding& finding : verdict.findings) show("\n" + finding.text());
}

ReportOptions make_report_options(const Program* program, Data data, const OverlayArguments& drawing,
                                  int threads) {
  ReportOptions options{.data = std::move(data), .offered = drawing.offered, .threads = threads};
  if (program != nullptr) {
    options.source = program->source();
    // The name `model` is uninformative, so the directory's name is used.
    if (const fs::path file = program->files().front(); file.stem() == "model")
      options.title = fs::weakly_canonical(file).parent_path().filename();
  }
  for (const std::string& overlay : drawing.overlays) {
    const std::size_t equals = overlay.find('=');
    if (equals == std::string::npos)
      throw Error(DiagnosticCode::Argument,
                  fmt::format("--overlay takes VECTOR=DATA, such as y_new=y, but was given `{}`", overlay));
    options.overlays[overlay.substr(0, equals)] = overlay.substr(equals + 1);
  }
  return options;
}

void save_report(const fs::path& file, const Fit& fit, const ReportOptions& options) {
  const fs::path page = file.empty() ? fit.files.front().parent_path() / "report.html" : file;
  write_report(page, fit, options);
  show(fmt::format("The report is in {}", page.string()));
}

void report(const ModelArguments& model, const ResultsArguments& arguments) {
  const fs::path page = arguments.output;
  if (!page.empty() && page.extension() != ".html" && page.extension() != ".htm")
    throw Error(DiagnosticCode::Argument,
                fmt::format("the report's name must end in .html, and {} does not", page.string()));
  const auto program = model.program.empty() ? std::nullopt : std::optional(load_program(model));
  const ReportOptions options =
      make_report_options(program ? &*program : nullptr, read_report_data(program, model.data),
                          arguments.drawing, arguments.threads);
  save_report(page, load_fit(arguments.paths, arguments.variables, arguments.threads), options);
}

}  // namespace ppc::cli

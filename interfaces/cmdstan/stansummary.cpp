#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <sstream>

#include "interfaces/cmdstan/messages.h"
#include "interfaces/cmdstan/tools.h"
#include "interfaces/console/console.h"
#include "interfaces/console/inputs.h"
#include "ppc/files.h"
#include "ppc/fit.h"
#include "ppc/summary_table.h"

namespace ppc::cmdstan {
namespace {

using Table = std::vector<std::vector<std::string>>;

/// Returns false if it has shown the help instead.
bool parse_options(CLI::App& app, ArgumentList args) {
  try {
    app.parse(std::vector<std::string>(args.rbegin(), args.rend()));
    return true;
  } catch (const CLI::CallForHelp&) {
    cli::print(app.help());
    return false;
  }
}

/// Returns the total over all chains, from the comment that ends each file, or NaN if a file lacks it.
double read_sampling_seconds(const Fit& fit) {
  constexpr std::uintmax_t kTailBytes = 512;
  double total = 0;
  for (const std::filesystem::path& file : fit.files) {
    std::ifstream stream(file);
    stream.seekg(
        static_cast<std::streamoff>(std::max(std::filesystem::file_size(file), kTailBytes) - kTailBytes));
    double seconds = std::nan("");
    for (std::string line; std::getline(stream, line);) {
      if (line.contains("seconds (Sampling)")) std::istringstream(line.substr(1)) >> seconds;
    }
    total += seconds;
  }
  return total;
}

double compute_median(std::vector<double>& draws) {
  const auto upper = draws.begin() + std::ssize(draws) / 2;
  std::ranges::nth_element(draws, upper);
  return draws.size() % 2 == 1 ? *upper : std::midpoint(*std::max_element(draws.begin(), upper), *upper);
}

/// Scaled to estimate a normal's standard deviation.
double compute_mad(std::vector<double> draws) {
  if (!std::ranges::all_of(draws, [](double x) { return std::isfinite(x); })) return std::nan("");
  const double centre = compute_median(draws);
  for (double& x : draws) x = std::abs(x - centre);
  return 1.4826 * compute_median(draws);
}

/// Returns the indices of the fit's columns with each variable in row-major order. The files are
/// column-major.
std::vector<std::size_t> get_listing_order(const Fit& fit) {
  std::vector<std::vector<std::size_t>> keys;
  for (const std::string& name : fit.names) {
    const std::string_view variable = get_variable_name(name);
    const bool same = !keys.empty() && get_variable_name(fit.names[keys.size() - 1]) == variable;
    std::vector<std::size_t> key{same ? keys.back().front() : keys.size()};
    for (const char c : name.substr(variable.size())) {
      if (std::isdigit(static_cast<unsigned char>(c)) == 0) {
        key.push_back(0);
      } else {
        key.back() = 10 * key.back() + (c - '0');
      }
    }
    keys.push_back(std::move(key));
  }
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) -> const auto& { return keys[i]; });
  return order;
}

Table make_summary_rows(const Fit& fit, const std::vector<double>& percentiles, int digits) {
  Table table{{"name", "Mean", "MCSE", "StdDev", "MAD"}};
  std::vector<double> probabilities;
  for (const double percentile : percentiles) {
    table[0].push_back(fmt::format("{}%", percentile));
    probabilities.push_back(percentile / 100);
  }
  table[0].insert(table[0].end(), {"ESS_bulk", "ESS_tail", "ESS_bulk/s", "R_hat"});
  const std::vector<Summary> summaries = fit.draws.summarize(0, probabilities);
  const double seconds = read_sampling_seconds(fit);
  for (const std::size_t column : get_listing_order(fit)) {
    const Summary& s = summaries[column];
    std::vector numbers{s.mean, s.mcse, s.sd, compute_mad(fit.draws.column(column))};
    numbers.append_range(s.quantiles);
    numbers.insert(numbers.end(), {s.ess_bulk, s.ess_tail, s.ess_bulk / seconds, s.rhat});
    std::vector<std::string>& row = table.emplace_back(1, fit.names[column]);
    for (const double x : numbers) {
      const bool prints_as_integer =
          std::abs(x) >= std::pow(10, digits) && std::abs(x) < 1e9;  // 4012 reads better than 4e+03.
      row.push_back(std::isnan(x)       ? "nan"
                    : prints_as_integer ? fmt::format("{:.0f}", x)
                                        : fmt::format("{:.{}g}", x, digits));
    }
  }
  return table;
}

Table make_autocorrelation_rows(const Fit& fit, std::size_t chain) {
  if (chain > fit.draws.chains())
    throw Error(DiagnosticCode::Argument,
                fmt::format("there is no chain {} among {}", chain, fit.draws.chains()));
  const std::size_t length = fit.draws.length();
  Table table{{"lag"}};
  for (std::size_t lag = 0; lag < std::min<std::size_t>(length, 32); ++lag)
    table[0].push_back(fmt::to_string(lag));
  for (const std::size_t column : get_listing_order(fit)) {
    std::vector<double> all = fit.draws.column(column);
    const std::span draws = std::span(all).subspan((chain - 1) * length, length);
    const double mean = std::reduce(draws.begin(), draws.end()) / static_cast<double>(length);
    for (double& x : draws) x -= mean;
    const auto product = [&](std::ptrdiff_t lag) {
      return std::transform_reduce(draws.begin() + lag, draws.end(), draws.begin(), 0.0);
    };
    std::vector<std::string> row{fit.names[column]};
    while (row.size() < table[0].size())
      row.push_back(fmt::format("{:.2f}", product(std::ssize(row) - 1) / product(0)));
    table.push_back(std::move(row));
  }
  return table;
}

std::string format_csv(const Table& table) {
  std::string text;
  for (const auto& row : table)
    text += fmt::format("\"{}\",{}\n", row[0], fmt::join(std::span(row).subspan(1), ","));
  return text;
}

}  // namespace

void stansummary(ArgumentList args) {
  CLI::App app("Summarises the draws in Stan CSV files.", "stansummary");
  std::vector<std::string> files;
  std::vector<std::string> variables;
  std::vector<double> percentiles{5, 50, 95};
  std::string csv_file;
  std::optional<int> digits;
  std::optional<int> chain;
  app.add_option("FILES", files)->required();
  app.add_option("-s,--sig_figs", digits, "Significant digits (default: 3, or 6 with -c)")
      ->check(CLI::Range(1, 18));
  app.add_option("-p,--percentiles", percentiles)
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(CLI::Range(0.0, 100.0));
  app.add_option("-i,--include_param", variables, "Only this variable or element")->allow_extra_args(false);
  app.add_option("-c,--csv_filename", csv_file, "Also save the table here");
  app.add_option("-a,--autocorr", chain, "Also show this chain's autocorrelations")
      ->check(CLI::PositiveNumber);
  if (!parse_options(app, args)) return;

  const Fit fit = cli::read_draws(files, {.variables = variables});
  const Table table = make_summary_rows(fit, percentiles, digits.value_or(csv_file.empty() ? 3 : 6));
  if (!csv_file.empty()) write_file(csv_file, format_csv(table));
  cli::print(fmt::format("{}: {} chains of {} draws\n\n{}", fit.get_setting("model"), fit.draws.chains(),
                         fit.draws.length(), align_table(table)));
  if (chain) cli::print("\n" + align_table(make_autocorrelation_rows(fit, *chain)));
}

void diagnose(ArgumentList args) {
  CLI::App app("Says whether the draws in Stan CSV files can be trusted.", "diagnose");
  std::vector<std::string> files;
  app.add_option("FILES", files)->required();
  if (!parse_options(app, args)) return;
  const Fit fit = cli::read_draws(files);
  Verdict verdict = compute_verdict(fit, fit.draws.summarize());
  for (Finding& finding : verdict.findings) finding.help = finding.help.format(format_argument);
  // Scripts search for this text of CmdStan's, also after a thinned run.
  const bool is_clean = std::ranges::all_of(
      verdict.findings, [](const Finding& finding) { return finding.kind == "partly_judged"; });
  cli::print(fmt::format("{}\nProcessing complete{}.\n", verdict_text(verdict),
                         is_clean ? ", no problems detected" : ""));
}

}  // namespace ppc::cmdstan

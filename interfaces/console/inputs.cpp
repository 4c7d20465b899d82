#include "interfaces/console/inputs.h"

#include <charconv>
#include <random>

#include "interfaces/console/console.h"
#include "ppc/methods.h"

namespace ppc::cli {

std::optional<double> parse_number(std::string_view text) {
  const char* const end = std::to_address(text.end());
  double x = 0;
  if (std::from_chars(std::to_address(text.begin()), end, x) != std::from_chars_result{end, {}})
    return std::nullopt;
  return x;
}

std::uint32_t generate_seed() { return std::random_device()() >> 1U; }

Data read_inits(const Model& model, const std::filesystem::path& file) {
  Data starts = read_data(file);
  for (const std::string& warning : unused_starts(model, starts)) show(warning);
  return starts;
}

Fit read_draws(const std::vector<std::string>& paths, const ReadOptions& options) {
  Fit fit = read_fit(std::vector<std::filesystem::path>(paths.begin(), paths.end()), options);
  for (const std::string& note : fit.notes) show_note(note);
  return fit;
}

}  // namespace ppc::cli

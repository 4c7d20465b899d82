#include "runtime/storage/header_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "ppc/encoding.h"
#include "runtime/data/encoding.h"

namespace ppc::storage {

std::string get_text(const HeaderValues& settings, std::string_view key) {
  const auto found = settings.find(key);
  return found == settings.end() ? "" : found->second;
}

int get_thinning_period(const HeaderValues& settings) { return std::max(get_number(settings, "thin", 1), 1); }

int get_max_depth(const HeaderValues& settings) {
  return get_number(settings, "max_depth", std::numeric_limits<int>::max());
}

bool is_approximate(const HeaderValues& settings) {
  const std::string method = get_text(settings, "method");
  return !method.empty() && method != "sample" && method != "generate_quantities";
}

std::optional<std::string> find_mismatch(const HeaderValues& a, const HeaderValues& b,
                                         std::initializer_list<std::string_view> extra_keys) {
  std::vector<std::string_view> keys{"model", "model_fingerprint", "data_fingerprint", "method", "thin"};
  keys.insert(keys.end(), extra_keys);
  for (const std::string_view key : keys) {
    if (a.contains(key) && b.contains(key) && get_text(a, key) != get_text(b, key))
      return fmt::format("`{}` is {} in one and {} in the other", key, get_text(a, key), get_text(b, key));
  }
  const std::string first = get_text(a, "data_encoding");
  const std::string second = get_text(b, "data_encoding");
  if (first == second) return std::nullopt;
  return data::find_level_mismatch(parse_encoding(first), parse_encoding(second));
}

}  // namespace ppc::storage

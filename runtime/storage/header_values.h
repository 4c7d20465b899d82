#pragma once
#include <charconv>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

/// Accessors for the `key = value` comments of Stan CSV, whether read from a file or held by a `Posterior`.
namespace ppc::storage {

using HeaderValues = std::map<std::string, std::string, std::less<>>;

/// Returns an empty string if `key` is absent.
[[nodiscard]] std::string get_text(const HeaderValues& settings, std::string_view key);

/// Returns `fallback` if `key` is absent, or its value is not a valid `Number`.
template <class Number>
[[nodiscard]] Number get_number(const HeaderValues& settings, std::string_view key, Number fallback) {
  const std::string text = get_text(settings, key);
  std::from_chars(text.data(), text.data() + text.size(), fallback);
  return fallback;
}

/// Returns at least 1.
[[nodiscard]] int get_thinning_period(const HeaderValues& settings);
/// Returns the largest `int` if it is absent.
[[nodiscard]] int get_max_depth(const HeaderValues& settings);
/// Returns whether the method is recorded, and is not based on MCMC.
[[nodiscard]] bool is_approximate(const HeaderValues& settings);

/// Describes the first setting that makes two chains incompatible: their model, data, levels, method or
/// thinning, or one of `extra_keys`. A setting that either lacks is ignored.
[[nodiscard]] std::optional<std::string> find_mismatch(
    const HeaderValues& a, const HeaderValues& b, std::initializer_list<std::string_view> extra_keys = {});

}  // namespace ppc::storage

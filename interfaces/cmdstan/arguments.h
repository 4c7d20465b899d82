#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ppc/settings.h"

namespace ppc::cmdstan {

/// CmdStan's argument tree for one method, with defaults for the arguments that were not given.
struct Arguments {
  Settings settings;

  /// `path` is as for `find_setting`. `T` is `bool`, `int`, `std::int64_t`, `double` or `std::string`.
  template <class T>
  [[nodiscard]] T get(std::string_view path) const {
    using Stored = std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>;
    return static_cast<T>(std::get<Stored>(find_setting(settings, path).value));
  }
  [[nodiscard]] bool given(std::string_view path) const { return !find_setting(settings, path).is_default; }
  template <class T>
  [[nodiscard]] std::optional<T> if_given(std::string_view path) const {
    return given(path) ? std::optional(get<T>(path)) : std::nullopt;
  }
  void set(std::string_view path, Setting::Value value) {
    find_setting(settings, path).assign(std::move(value));
  }
};

/// Parses a model executable's command-line arguments. Each belongs to the innermost open group that defines
/// it. Accesses no file. Throws `Error` for an unknown argument, a value out of range, or an unsupported
/// feature.
[[nodiscard]] Arguments parse_arguments(std::span<const std::string> args);

/// Returns the help text, which lists every argument with its default.
[[nodiscard]] std::string format_argument_help();

}  // namespace ppc::cmdstan

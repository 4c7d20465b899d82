#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
/// The tree in which CmdStan takes its arguments, and Stan CSV records them.
namespace ppc {

/// A leaf has a value, and a group has members. A choice has both: its value names the selected alternative,
/// and its members are those of that alternative.
struct Setting {
  using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

  std::string name;
  Value value;
  std::vector<Setting> members;
  bool is_choice = false;
  bool is_default = false;

  void assign(Value other) {
    is_default = is_default && other == value;
    value = std::move(other);
  }
};
using Settings = std::vector<Setting>;

[[nodiscard]] Setting group(std::string name, Settings members);
[[nodiscard]] Setting choice(std::string name, std::string chosen, Settings members = {});

/// Returns the first setting at any depth that has the name `path`. In `output/file`, the second name is
/// looked up within the first. Throws `Error` if there is none.
[[nodiscard]] const Setting& find_setting(const Settings& settings, std::string_view path);
[[nodiscard]] Setting& find_setting(Settings& settings, std::string_view path);

/// Formats each setting as a line, such as `  thin = 1 (Default)`, indented by depth.
[[nodiscard]] std::string format_settings(const Settings& settings);

}  // namespace ppc
#pragma GCC visibility pop

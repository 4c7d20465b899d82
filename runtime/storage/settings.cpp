#include "ppc/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "ppc/error.h"

namespace ppc {
namespace {

template <class Tree>
auto search_settings(Tree& settings, std::string_view path) -> decltype(settings.data()) {
  const std::size_t slash = path.find('/');
  decltype(settings.data()) found = nullptr;
  for (auto& setting : settings) {
    if (setting.name != path.substr(0, slash)) {
      found = search_settings(setting.members, path);
    } else {
      found = slash == std::string_view::npos ? &setting
                                              : search_settings(setting.members, path.substr(slash + 1));
    }
    if (found != nullptr) break;
  }
  return found;
}

auto& find_or_throw(auto& settings, std::string_view path) {
  auto* found = search_settings(settings, path);
  if (found == nullptr) throw Error(DiagnosticCode::Internal, fmt::format("there is no setting `{}`", path));
  return *found;
}

struct SettingValueFormatter {
  std::string operator()(std::monostate /*group*/) const { return ""; }
  std::string operator()(const auto& value) const {
    std::string text = fmt::format(" = {}", value);
    std::ranges::replace(text, '\n', ' ');
    return text;
  }
};

void append_settings(std::string& text, const Settings& settings, int indent) {
  for (const Setting& setting : settings) {
    text += fmt::format("{:{}}{}{}{}\n", "", indent, setting.name,
                        std::visit(SettingValueFormatter(), setting.value),
                        setting.is_default ? " (Default)" : "");
    const bool has_choice_line = setting.is_choice && !setting.members.empty();
    if (has_choice_line)
      text += fmt::format("{:{}}{}\n", "", indent + 2, std::get<std::string>(setting.value));
    append_settings(text, setting.members, indent + (has_choice_line ? 4 : 2));
  }
}

}  // namespace

Setting group(std::string name, Settings members) { return {std::move(name), {}, std::move(members)}; }

Setting choice(std::string name, std::string chosen, Settings members) {
  return {std::move(name), std::move(chosen), std::move(members), /*is_choice=*/true};
}

const Setting& find_setting(const Settings& settings, std::string_view path) {
  return find_or_throw(settings, path);
}
Setting& find_setting(Settings& settings, std::string_view path) { return find_or_throw(settings, path); }

std::string format_settings(const Settings& settings) {
  std::string text;
  append_settings(text, settings, 0);
  return text;
}

}  // namespace ppc

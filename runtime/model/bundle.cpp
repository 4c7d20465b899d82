#include "runtime/model/bundle.h"

#include <fmt/format.h>

#include <charconv>

#include "ppc/error.h"

namespace ppc::model {
namespace {

// A bundle is a sequence of `length:bytes` items: the format tag, then each file's name and text.
constexpr std::string_view kFormat = "ppc program 1";

std::string format_item(std::string_view bytes) { return fmt::format("{}:{}", bytes.size(), bytes); }

std::string consume_item(std::string_view& rest) {
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(rest.begin(), rest.end(), length);
  rest = {end, rest.end()};
  if (error != std::errc{} || !rest.starts_with(':') || length >= rest.size()) {
    throw Error(DiagnosticCode::File, "the bundled program is corrupt");
  }
  const std::string_view bytes = rest.substr(1, length);
  rest.remove_prefix(1 + length);
  return std::string(bytes);
}

}  // namespace

std::string write_bundle(const ast::Program& program) {
  std::string bundle = format_item(kFormat);
  for (const auto& file : program.files) bundle += format_item(file->name) + format_item(file->text);
  return bundle;
}

std::vector<SourceFile> read_bundle(std::string_view bundle) {
  if (consume_item(bundle) != kFormat) {
    throw Error(DiagnosticCode::File, "this program was bundled by a later version of ppc", "upgrade ppc");
  }
  std::vector<SourceFile> files;
  while (files.empty() || !bundle.empty()) files.push_back({consume_item(bundle), consume_item(bundle)});
  return files;
}

}  // namespace ppc::model

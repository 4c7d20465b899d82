#include "runtime/data/formats.h"

#include <algorithm>

#include "ppc/error.h"
#include "runtime/data/errors.h"
#include "runtime/data/text.h"

namespace ppc {

data::Format data::detect_format(const std::filesystem::path& file) {
  const std::string extension = file.extension().string();
  const auto has_extension = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::any_of(
        extensions, [&](std::string_view candidate) { return equal_ignoring_case(candidate, extension); });
  };
  if (has_extension({".r", ".rdump", ".rdata"})) return Format::RDump;
  return has_extension({".csv", ".tsv", ".tab", ".txt"}) ? Format::Table : Format::Json;
}

Data parse_json_data(std::string_view text, const std::string& origin) {
  return parse_json_value(text, "", origin);
}

Data parse_json_value(std::string_view text, const std::string& name, const std::string& origin) {
  data::Input input(text, origin);
  return data::read_json(input, name);
}

Data parse_r_dump(std::string_view text, const std::string& origin) {
  data::Input input(text, origin);
  return data::read_r_dump(input);
}

Data read_data(const std::filesystem::path& file) {
  const data::Format format = data::detect_format(file);
  if (format == data::Format::Table) {
    throw Error(data::make_data_error(file.string(), "these values must be JSON or an R dump, not a table"));
  }
  data::Input input(file);
  return format == data::Format::RDump ? data::read_r_dump(input) : data::read_json(input);
}

}  // namespace ppc

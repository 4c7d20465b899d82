#include <fmt/format.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <utility>

#include "ppc/encoding.h"
#include "ppc/files.h"
#include "ppc/stan_csv.h"
#include "runtime/data/formats.h"
#include "runtime/data/text.h"
#include "support/json_writer.h"

namespace ppc {
namespace {

using Column = DataValue::Column;

/// The member of a saved point that holds its encoding. No Stan variable ends in two underscores.
constexpr const char* kPointMember = "data_encoding__";

/// Passes `text` to a RapidJSON `handler`. Throws `Error` if the text is invalid or the handler rejects it.
void parse_json(std::string_view text, auto& handler) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseNanAndInfFlag;
  if (rapidjson::Reader().Parse<kFlags>(stream, handler).IsError())
    throw Error(DiagnosticCode::File, "the stored levels (data_encoding) are corrupt");
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): RapidJSON's API

/// Builds a `DataEncoding` from the output of `format_encoding`.
class EncodingHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, EncodingHandler> {
 public:
  static bool Default() { return false; }
  static bool StartArray() { return true; }
  static bool EndArray(rapidjson::SizeType /*count*/) { return true; }

  bool StartObject() {
    if (is_at(3, "variables", "columns")) encoding.variables[keys_[1]].columns.emplace_back();
    keys_.emplace_back();
    return true;
  }
  bool EndObject(rapidjson::SizeType /*count*/) {
    keys_.pop_back();
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    keys_.back().assign(text, size);
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (is_at(3, "variables", "upper_bound")) {
      encoding.variables[keys_[1]].upper_bound.assign(text, size);
    } else if (is_at_column_member("name")) {
      get_column().name.assign(text, size);
    } else if (is_at_column_member("levels")) {
      get_column().levels.emplace_back(text, size);
    } else {
      return false;
    }
    return true;
  }
  bool Bool(bool value) {
    if (!is_at_column_member("listed")) return false;
    if (value) get_column().source = Column::Source::Listed;
    return true;
  }
  bool Uint(unsigned value) {
    if (keys_.size() != 2 || keys_.front() != "sizes") return false;
    encoding.sizes[keys_.back()] = value;
    return true;
  }

  DataEncoding encoding;

 private:
  [[nodiscard]] bool is_at(std::size_t depth, std::string_view first_key, std::string_view last_key) const {
    return keys_.size() == depth && keys_.front() == first_key && keys_.back() == last_key;
  }
  [[nodiscard]] bool is_at_column_member(std::string_view key) const {
    return is_at(4, "variables", key) && keys_[2] == "columns";
  }
  Column& get_column() { return encoding.variables[keys_[1]].columns.back(); }

  std::vector<std::string> keys_;  ///< The current key of each open object.
};

/// Extracts the string `kPointMember`.
struct PointHandler : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, PointHandler> {
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    is_at_member = std::string_view(text, size) == kPointMember;
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (is_at_member) encoding_text.assign(text, size);
    return true;
  }

  bool is_at_member = false;
  std::string encoding_text;
};

// NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

void write_variable(JsonWriter& json, const DataEncoding::Variable& variable) {
  json.field("upper_bound", variable.upper_bound);
  json.objects("columns", variable.columns, [&](const Column& column) {
    json.field("name", column.name);
    json.field("levels", column.levels);
    if (column.source == Column::Source::Listed) json.field("listed", true);
  });
}

}  // namespace

std::string format_encoding(const DataEncoding& encoding) {
  JsonWriter json;
  const std::string document = json.document([&] {
    json.field("variables", [&] {
      for (const auto& [name, variable] : encoding.variables)
        json.field(name, [&] { write_variable(json, variable); });
    });
    json.field("sizes", [&] {
      for (const auto& [name, size] : encoding.sizes) json.field(name, size);
    });
  });
  // Readers of Stan CSV split comments at `=`, and strip `#` and `(Default)`. These occur only in strings.
  std::string text;
  for (const char c : data::get_first_line(document)) {
    if (std::string_view("=#(").contains(c)) {
      text += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      text += c;
    }
  }
  return text;
}

DataEncoding parse_encoding(std::string_view text) {
  EncodingHandler handler;
  if (!text.empty()) parse_json(text, handler);
  return std::move(handler.encoding);
}

std::string format_model_encoding(const Model& model) {
  DataEncoding merged = model.options().encoding;
  for (const auto& [name, variable] : model.encoding().variables) {
    if (variable.has_levels() || !merged.variables.contains(name)) merged.variables[name] = variable;
  }
  for (const auto& [name, size] : model.encoding().sizes) merged.sizes[name] = size;
  return merged.has_levels() ? format_encoding(merged) : "";
}

std::string format_point(const Model& model, std::span<const double> values) {
  std::string text = format_values_json(model.column_names(), values);
  const std::string encoding = format_model_encoding(model);
  if (encoding.empty()) return text;
  // It is stored as a string, which readers of data skip as one unused value.
  JsonWriter json;
  const std::string object = json.document([&] { json.field(kPointMember, encoding); });
  const std::string_view member = std::string_view(object).substr(1, object.rfind('}') - 1);
  return text.insert(text.rfind("\n}"), fmt::format("{}\n  {}", values.empty() ? "" : ",", member));
}

SavedPoint read_point(const std::filesystem::path& file) {
  if (data::detect_format(file) != data::Format::Json) return {read_data(file)};
  const std::string text = read_text(file);
  SavedPoint point{parse_json_data(text, file.string())};
  if (point.values.erase(kPointMember) > 0) {
    PointHandler handler;
    parse_json(data::strip_byte_order_mark(text), handler);
    point.encoding = parse_encoding(handler.encoding_text);
  }
  return point;
}

}  // namespace ppc

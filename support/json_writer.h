#pragma once
#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cmath>
#include <concepts>
#include <ranges>
#include <string>
#include <string_view>

namespace ppc {

/// The text round-trips exactly. A non-finite number becomes the string "NaN", "Inf" or "-Inf".
[[nodiscard]] inline std::string format_json_number(double x) {
  if (std::isfinite(x)) return fmt::to_string(x);
  return std::isnan(x) ? R"("NaN")" : x > 0 ? R"("Inf")" : R"("-Inf")";
}

/// Writes compact JSON.
class JsonWriter {
 public:
  /// Takes a number, a boolean, a string, a range of those, or a function that writes an object's fields.
  template <typename T>
  void value(const T& x) {
    if constexpr (std::same_as<T, bool>) {
      writer_.Bool(x);
    } else if constexpr (std::integral<T>) {
      writer_.Int64(static_cast<std::int64_t>(x));
    } else if constexpr (std::floating_point<T>) {
      const std::string text = format_json_number(x);
      writer_.RawValue(text.data(), text.size(), rapidjson::kNumberType);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      const std::string text{std::string_view(x)};
      writer_.String(text.c_str(), static_cast<rapidjson::SizeType>(text.size()));
    } else if constexpr (std::ranges::range<T>) {
      writer_.StartArray();
      for (const auto& element : x) value(element);
      writer_.EndArray();
    } else {
      writer_.StartObject();
      x();
      writer_.EndObject();
    }
  }

  template <typename T>
  void field(std::string_view key, const T& x) {
    value(key);
    value(x);
  }

  /// Writes a field that holds an object per element, whose fields `write(element)` writes.
  void objects(std::string_view key, const std::ranges::range auto& elements, const auto& write) {
    value(key);
    writer_.StartArray();
    for (const auto& element : elements) value([&] { write(element); });
    writer_.EndArray();
  }

  /// Writes the outermost object, and returns the whole text as a line.
  [[nodiscard]] std::string document(const std::invocable auto& write_fields) {
    value(write_fields);
    buffer_.Put('\n');
    return {buffer_.GetString(), buffer_.GetSize()};
  }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace ppc

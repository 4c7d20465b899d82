#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <span>

#include "runtime/data/formats.h"
#include "runtime/data/limits.h"
#include "runtime/data/plain_number.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc::data {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

std::string_view skip_space(std::string_view text) {
  while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
  return text;
}

/// JSON forbids a leading zero, which is the only evidence of a thousands separator in `[1,050]`.
bool starts_with_number(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.size() > 1 && is_digit(text[0]) && (text[0] != '0' || !is_digit(text[1]));
}

/// Returns the message for a parse error, with specific wording for common causes.
std::string describe_parse_error(const rapidjson::ParseResult& result, Input& input) {
  constexpr std::size_t kContextBytes = 1024;
  const std::size_t prefix_length = std::min(result.Offset(), kContextBytes);
  const std::string_view text = input.read_from(result.Offset() - prefix_length, prefix_length + 2);
  const std::string_view rest = text.substr(std::min(prefix_length, text.size()));
  const std::size_t previous = text.substr(0, prefix_length).find_last_not_of(" \t\r\n");
  if (rest.starts_with("//") || rest.starts_with("/*")) return "JSON cannot hold comments";
  if (previous == std::string_view::npos && !rest.empty()) {
    return "expected JSON, in UTF-8 and with nothing before it; a table's name must end in .csv or .tsv, and "
           "an R dump's in .R";
  }
  if ((rest.starts_with(']') || rest.starts_with('}')) && text[previous] == ',') {
    return "JSON allows no comma after the last item";
  }
  return fmt::format("invalid JSON: {}", GetParseError_En(result.Code()));
}

/// Adapts `Input` to RapidJSON's stream concept. The writing functions are used only for in-situ parsing.
struct Stream {
  using Ch = char;
  // NOLINTBEGIN(readability-identifier-naming)
  char Peek() { return input.at(offset); }
  char Take() { return input.at(offset++); }
  [[nodiscard]] std::size_t Tell() const { return offset; }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }
  // NOLINTEND(readability-identifier-naming)

  Input& input;
  std::size_t offset = 0;
};

/// A RapidJSON SAX handler that flattens nested arrays and tuples into variables.
class FlatteningHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, FlatteningHandler> {
 public:
  FlatteningHandler(Input& input, const std::string& name)
      : input_(input), stream_{input}, open_containers_{{.name = name}} {}

  Data read() && {
    // Numbers are received as text, because RapidJSON's own conversion is not correctly rounded.
    constexpr unsigned kFlags = rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream_, *this);
    if (result.IsError()) {
      input_.throw_error_at(result.Offset(),
                            error_message_.empty() ? describe_parse_error(result, input_) : error_message_,
                            error_code_);
    }
    // RapidJSON treats a NUL byte as the end of the input.
    if (stream_.offset < input_.size())
      input_.throw_error_at(stream_.offset, "the file goes on after its JSON ends");
    for (auto& [name, value] : data_) {
      const double count = std::accumulate(value.shape.begin(), value.shape.end(), 1.0, std::multiplies());
      if (value.error_message.empty() && count != static_cast<double>(value.reals.size())) {
        value.error_message = fmt::format("{} is not given in every element", name);
      }
    }
    return std::move(data_);
  }

  // NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)
  bool Null() { return add_non_number("null"); }
  bool Bool(bool boolean) { return begin_value() && add({boolean ? 1.0 : 0.0}); }

  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::optional<Number> number = parse_number({text, size});
    return number ? begin_value() && add(*number) : reject("this is not a number");
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::optional<Number> number = parse_number({text, size});
    if (number && !std::isfinite(number->real)) return begin_value() && add(*number);
    return add_non_number({text, size});
  }

  bool StartArray() {
    if (!begin_value()) return false;
    ++rank_;
    if (!push_container({.is_array = true, .name = open_containers_.back().name})) return false;
    read_plain_numbers();
    return true;
  }

  bool EndArray(rapidjson::SizeType /*size*/) {
    const auto size = static_cast<std::int64_t>(open_containers_.back().count);
    if (size == 0) get_variable();
    const Container array = std::move(open_containers_.back());
    open_containers_.pop_back();
    --rank_;
    for (DataValue* value : array.contents) {
      if (!value->error_message.empty()) continue;
      std::int64_t& extent = value->shape[rank_];
      if (extent >= 0 && extent != size) {
        value->error_message = fmt::format("{} has {}, but those before it have {}", format_path(),
                                           format_count(size, "element"), extent);
      }
      extent = size;
      if (rank_ == 0 && value->reals.capacity() > 2 * value->reals.size()) value->reals.shrink_to_fit();
      record_content(value);
    }
    return true;
  }

  bool StartObject() { return (open_containers_.size() == 1 || begin_value()) && push_container({}); }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    Container& object = open_containers_.back();
    const std::string& parent = open_containers_[open_containers_.size() - 2].name;
    object.key.assign(text, size);
    object.name = parent.empty() ? object.key : fmt::format("{}.{}", parent, object.key);
    if (object.name.size() > kMaxNameBytes)
      return reject(fmt::format("a name is limited to {} bytes", kMaxNameBytes), DiagnosticCode::Limit);
    object.variable = nullptr;
    if (parent.empty()) variable_start_ = stream_.offset;
    if (object.name.empty()) object.name = "\"\"";
    return object.keys.insert(object.key).second || reject(fmt::format("{} is given twice", format_path()));
  }

  bool EndObject(rapidjson::SizeType /*size*/) {
    const Container object = std::move(open_containers_.back());
    open_containers_.pop_back();
    for (DataValue* value : object.contents) record_content(value);
    return true;
  }
  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

 private:
  static constexpr std::size_t kReserveThreshold = 1U << 16U;

  struct Container {
    bool is_array = false;
    std::string name;               ///< The variable that the next element belongs to.
    DataValue* variable = nullptr;  ///< The entry of `name` in `data_`, once an element has been read.
    std::size_t count = 0;
    std::string key;
    std::set<std::string> keys;
    std::set<DataValue*> contents;  ///< The variables that have elements in this container.
  };

  /// Returns false, which stops the parser.
  bool reject(std::string message, DiagnosticCode code = DiagnosticCode::Data) {
    error_message_ = std::move(message);
    error_code_ = code;
    return false;
  }

  bool push_container(Container container) {
    if (open_containers_.size() > kMaxNestingDepth)
      return reject(describe_nesting_limit(), DiagnosticCode::Limit);
    open_containers_.push_back(std::move(container));
    return true;
  }

  bool begin_value() {
    ++open_containers_.back().count;
    return !open_containers_.back().name.empty() ||
           reject("expected an object of variables, such as {\"N\": 3}");
  }

  bool add(const Number& number) {
    append(get_variable(), number);
    return true;
  }

  bool add_non_number(std::string_view text) {
    if (!begin_value()) return false;
    append_non_number(get_variable(), text);
    return true;
  }

  /// A fast path for runs of plain numbers, which make up nearly all of a large file. It is several times
  /// faster than SAX events. RapidJSON resumes at the first other element, as if it were the array's first.
  void read_plain_numbers() {
    for (double number = 0;;) {
      const std::string_view text = input_.read_from(stream_.offset, kPlainNumberLookahead);
      const std::string_view rest = skip_space(text);
      const std::size_t length = starts_with_number(rest) ? scan_plain_number(rest, number) : 0;
      std::string_view next = skip_space(rest.substr(length));
      if (length == 0 || !(next.starts_with(',') || next.starts_with(']'))) return;
      if (next.starts_with(',')) {
        next = skip_space(next.substr(1));
        if (next.empty() || next.starts_with(']')) return;
      }
      stream_.offset += text.size() - next.size();
      ++open_containers_.back().count;
      DataValue& value = get_variable();
      append(value, {number});
      if (value.reals.size() == kReserveThreshold) {
        reserve_by_extrapolation(value, stream_.offset - variable_start_, input_.size() - stream_.offset);
      }
    }
  }

  void record_content(DataValue* value) {
    if (rank_ > 0) open_containers_.back().contents.insert(value);
  }

  /// Returns the variable of the current element. Its sizes are -1 until their arrays close.
  DataValue& get_variable() {
    Container& container = open_containers_.back();
    return container.variable != nullptr ? *container.variable : find_variable(container);
  }

  DataValue& find_variable(Container& container) {
    const auto [entry, is_new] = data_.try_emplace(container.name);
    DataValue& value = entry->second;
    if (is_new) value = {.shape = std::vector<std::int64_t>(rank_, -1), .origin = input_.get_origin()};
    if (value.shape.size() != rank_ && value.error_message.empty()) {
      value.error_message =
          fmt::format("{} is nested differently from the elements before it", format_path());
    }
    container.variable = &value;
    record_content(&value);
    return value;
  }

  /// Returns the path of the current element, such as `t[2].1[3, 1]`.
  [[nodiscard]] std::string format_path() const {
    std::string text = open_containers_.front().name;
    for (const Container& container : std::span(open_containers_).subspan(1)) {
      if (!container.is_array) {
        text += (text.empty() ? "" : ".") + container.key;
      } else if (container.count > 0 && text.ends_with(']')) {
        text.back() = ',';
        text += fmt::format(" {}]", container.count);
      } else if (container.count > 0) {
        text += fmt::format("[{}]", container.count);
      }
    }
    return text;
  }

  Input& input_;
  Stream stream_;
  std::size_t variable_start_ = 0;  ///< The offset of the outermost variable being read.
  std::vector<Container> open_containers_;
  std::size_t rank_ = 0;  ///< The number of arrays in `open_containers_`.
  Data data_;
  std::string error_message_;
  DiagnosticCode error_code_ = DiagnosticCode::Data;
};

}  // namespace

Data read_json(Input& input, const std::string& name) { return FlatteningHandler(input, name).read(); }

}  // namespace ppc::data

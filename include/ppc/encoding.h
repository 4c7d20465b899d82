#pragma once
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "ppc/fit.h"
#include "ppc/model.h"

#pragma GCC visibility push(default)
/// Stores a `DataEncoding` with results, and reads it back. `docs/data.md` describes how new data use it.
namespace ppc {

/// Returns `encoding` as one line of JSON that is safe as the value of a Stan CSV header comment.
[[nodiscard]] std::string format_encoding(const DataEncoding& encoding);
/// The inverse of `format_encoding`. Empty `text` gives an empty encoding. Throws `Error` for invalid `text`.
[[nodiscard]] DataEncoding parse_encoding(std::string_view text);

/// Returns the text that results of `model` store: its own encoding, merged with the one in its options.
/// The text is empty if neither has levels.
[[nodiscard]] std::string format_model_encoding(const Model& model);

/// Returns the encoding that `fit` stores, which is empty if it stores no levels.
[[nodiscard]] DataEncoding get_encoding(const Fit& fit);
/// Returns the encoding of the fit that `read_fit(paths)` would read, from the headers alone. Skips pipes.
[[nodiscard]] DataEncoding read_encoding(std::span<const std::filesystem::path> paths);

/// Values of a model's variables, and the encoding of the data that they were estimated from.
struct SavedPoint {
  Data values;
  DataEncoding encoding;
};

/// Returns `values`, one for each column of `model`, as JSON that `read_data` and `read_point` accept.
[[nodiscard]] std::string format_point(const Model& model, std::span<const double> values);
/// Reads `file` as `read_data` does, together with the encoding that `format_point` stored in it.
[[nodiscard]] SavedPoint read_point(const std::filesystem::path& file);

}  // namespace ppc
#pragma GCC visibility pop

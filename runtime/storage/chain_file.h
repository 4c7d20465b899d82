#pragma once
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ppc/fit.h"
#include "runtime/storage/draw_store.h"
#include "runtime/storage/header_values.h"

namespace ppc::storage {

/// The start of the last comment of a chain that was closed before it had all its draws.
inline constexpr std::string_view kEarlyStopComment = "Stopped short of";

/// The sampler diagnostics of one row. It is smaller than a `Transition`, as every row has one.
struct RowDiagnostics {
  double energy = 0;
  int depth = 0;
  bool divergent = false;
};

/// The contents of one Stan CSV file after its warm-up.
struct ChainFile {
  std::filesystem::path path;
  HeaderValues settings;                        ///< A repeated key keeps its first value.
  std::vector<std::string> columns;             ///< All columns, in the program's syntax.
  std::vector<std::string> names;               ///< The selected columns.
  std::shared_ptr<DrawStore> draws;             ///< Null if there are no rows.
  std::vector<RowDiagnostics> row_diagnostics;  ///< Empty unless the sampler was NUTS.
  std::size_t rows = 0;
  std::string first_row;          ///< Its text identifies a duplicate chain.
  bool has_partial_line = false;  ///< The last line had no newline, and was skipped.
  bool stopped_early = false;
};

/// Returns whether the file begins like Stan CSV, or is empty, as a killed run may leave it.
[[nodiscard]] bool is_stan_csv(const std::filesystem::path& file);

/// Reads only the header.
[[nodiscard]] HeaderValues read_settings(const std::filesystem::path& file);

using RowSink = std::function<void(std::span<const double> selected)>;

/// Throws `Error` with the line number for invalid content. If there is a `sink`, it receives each row, and
/// neither `draws` nor `row_diagnostics` is filled.
ChainFile read_chain_file(const std::filesystem::path& file, const ReadOptions& options,
                          const RowSink& sink = {});

}  // namespace ppc::storage

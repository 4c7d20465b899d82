#pragma once
#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "ppc/data.h"
#include "ppc/fit.h"

#pragma GCC visibility push(default)
namespace ppc {

struct ReportOptions {
  std::string title;   ///< If empty, the model name in the files.
  std::string source;  ///< The program's text, shown at the end if given.
  Data data;           ///< The page embeds only the plotted variables and those in `offered`.
  /// Maps each vector to the data variable that is initially plotted over it. `y_pred` and `y_rep` default to
  /// `y`.
  std::map<std::string, std::string> overlays;
  std::vector<std::string>
      offered;      ///< Further data vectors that the menus offer as overlays or as the x axis.
  int threads = 0;  ///< 0 uses every processor.
};

/// Validates `overlays` and `offered` as `write_report` will, for a fit whose columns are `names`. Throws
/// `Error`.
void check_overlays(std::span<const std::string> names, const ReportOptions& options);

/// Returns a self-contained HTML page. Throws `Error` for data that cannot be plotted.
[[nodiscard]] std::string render_report(const Fit& fit, const ReportOptions& options = {});

/// Writes the page of `render_report` to `file`. Throws `Error` if the file cannot be written.
void write_report(const std::filesystem::path& file, const Fit& fit, const ReportOptions& options = {});

}  // namespace ppc
#pragma GCC visibility pop

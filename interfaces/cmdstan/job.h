#pragma once
#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "interfaces/cmdstan/arguments.h"
#include "interfaces/cmdstan/messages.h"
#include "interfaces/cmdstan/scripts.h"
#include "ppc/methods.h"
#include "ppc/stan_csv.h"

namespace ppc::cmdstan {

using Paths = std::vector<std::filesystem::path>;
using Point = std::vector<double>;

/// One run of a model executable: its model, and the arguments that all methods share.
class Job {
 public:
  /// Reads the data. The seed and the thread count must already be resolved.
  Job(const Executable& executable, Arguments given);

  [[nodiscard]] CsvHeader header() const;
  [[nodiscard]] CsvStyle style() const;
  /// Creates a CSV file, and writes its header.
  [[nodiscard]] CsvFile begin(const std::filesystem::path& file, std::string_view leading,
                              std::span<const std::string> columns) const;
  /// Writes the arguments as JSON, if `save_cmdstan_config` is set.
  void save_config() const;

  /// Returns the file of each of `count` chains or paths for the argument `path`: those that it lists, or
  /// else its one name with each id appended. `tag` is inserted before the id, and `extension` replaces that
  /// of the name.
  [[nodiscard]] Paths files(std::string_view path, int count, std::string_view tag = "",
                            std::string_view extension = "") const;
  /// Like `files` for input, but returns the one name if no file has the first id, and nothing if the
  /// argument is empty.
  [[nodiscard]] Paths inputs(std::string_view path, int count) const;

  [[nodiscard]] double init_radius() const;
  /// Returns no initial values, one set for all chains, or one per chain.
  [[nodiscard]] std::vector<Data> inits(int count) const;
  /// Returns options with the seed, the id, the initial radius and the cancellation flag.
  [[nodiscard]] SearchOptions search_options() const;
  /// Returns the initial point of the chain `index`, given `inits`.
  [[nodiscard]] Point start(const std::vector<Data>& inits, int index) const;
  [[nodiscard]] ValueGenerator generator(int index) const;
  /// Returns the unconstrained points of the rows of a Stan CSV file, or the one point of a file of values.
  [[nodiscard]] std::vector<Point> read_points(const std::filesystem::path& file, bool reads_all_rows = false,
                                               PointForm form = PointForm::Coordinates) const;

  Arguments arguments;
  Model model;
  int id;
  int threads;  ///< 0 for one per processor.

 private:
  const Executable& executable_;
};

struct Stopwatch {
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

/// Shows any failures of generated quantities, in the format that cmdstanpy forwards.
void show_failed_generations(const ChainReport& report);

// The methods, which throw `Error`.
void run_sample(Job& job);
void run_optimize(Job& job);
void run_laplace(Job& job);
void run_pathfinder(Job& job);
void run_generate_quantities(Job& job);
void run_log_prob(Job& job);
void run_diagnose(Job& job);

}  // namespace ppc::cmdstan

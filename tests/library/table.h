// Reads the text tables that README.md describes.
#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ppc::test {

struct Line {
  std::string location;  ///< "file:line".
  std::string text;
};

/// Returns the tables in one directory of tests/library, sorted by name.
[[nodiscard]] std::vector<std::filesystem::path> list_table_files(const std::string& directory);

/// Returns the lines that are neither blank nor comments.
[[nodiscard]] std::vector<Line> read_lines(const std::filesystem::path& file);

struct Variable {
  std::string type;  ///< As declared, with its sizes.
  std::string name;
  std::vector<int> sizes;
  bool is_int = false;

  [[nodiscard]] int count() const;
};

struct Row {
  enum class Outcome { Value, Edge, Rejects, Fails };
  Line line;
  std::vector<double> reals;
  std::vector<double> ints;
  Outcome outcome = Outcome::Value;
  std::vector<double> result;
  std::vector<std::optional<double>> gradient;  ///< If empty, finite differences are the reference.
  std::string message;
};

struct Case {
  std::string call;
  std::vector<Variable> arguments;
  Variable result{.type = "real", .name = "table_result"};
  double tolerance = 1e-12;
  std::vector<Row> rows;
};

/// Throws `std::runtime_error` with the location of a malformed line.
[[nodiscard]] std::vector<Case> read_cases(const std::filesystem::path& file);

}  // namespace ppc::test

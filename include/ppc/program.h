#pragma once
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/data.h"
#include "ppc/host_function.h"

#pragma GCC visibility push(default)
namespace ppc {

enum class Block { Data, Parameters, TransformedParameters, GeneratedQuantities };

/// The static type of a value, without its sizes.
struct ValueType {
  enum class Element { Int, Real, Tuple };
  Element element = Element::Real;
  int rank = 0;                   ///< The number of array dimensions, plus those of a vector or matrix.
  std::vector<ValueType> fields;  ///< The field types of a tuple.
};

struct DeclaredVariable {
  std::string name;
  Block block = Block::Data;
  ValueType type;
};

struct ProgramOptions {
  std::vector<std::filesystem::path> include_paths;
  HostFunctions host_functions;
};

/// A parsed and type-checked Stan program. Copies are cheap and share it.
class Program {
 public:
  /// All three throw `Error` with a diagnostic for each error in the program.
  [[nodiscard]] static Program from_file(const std::filesystem::path& file,
                                         const ProgramOptions& options = {});
  [[nodiscard]] static Program from_source(std::string source, const std::string& name = "model.stan",
                                           const ProgramOptions& options = {});
  [[nodiscard]] static Program from_bundle(std::string_view bundle, HostFunctions host_functions = {});

  /// Returns the source and all included files as one string, from which any later version constructs the
  /// same program without reading a file. It may contain any bytes that the files do.
  [[nodiscard]] std::string bundle() const;

  /// Reads and merges `sources`, selecting from tables the columns that the data block declares. Throws
  /// `Error` for files that cannot be parsed and for invalid options. `Model` reports invalid values.
  [[nodiscard]] Data read_data(const DataSources& sources) const;

  /// Returns the text of the main file.
  [[nodiscard]] const std::string& source() const;
  /// Returns the formatted warnings and notes.
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// Returns the main file, followed by the included files.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// Returns the variables in order of declaration.
  [[nodiscard]] std::vector<DeclaredVariable> variables() const;
  /// Returns the distinct names in the `functions` block.
  [[nodiscard]] std::vector<std::string> function_names() const;

 private:
  friend class Functions;
  friend class Model;
  friend struct ModelAccess;
  struct State;
  explicit Program(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

}  // namespace ppc
#pragma GCC visibility pop

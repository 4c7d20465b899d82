#pragma once
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/derivation.h"
#include "ppc/evaluator.h"
#include "ppc/program.h"

#pragma GCC visibility push(default)
namespace ppc {

using TextSink = std::function<void(std::string_view)>;

struct ModelOptions {
  bool optimize = true;    ///< False disables every optional pass.
  int vector_width = 0;    ///< Doubles per SIMD vector; 0 selects the host's widest.
  std::uint64_t seed = 0;  ///< For random draws in transformed data.
  TextSink print;  ///< Receives each line that the model prints, from any thread. Empty discards them.
  const std::atomic<bool>* cancel = nullptr;  ///< Setting it makes running code throw `Cancelled`.
  std::vector<std::string> dump_after;        ///< Pass names, "factors", "llvm" or "all".
  TextSink dump;                              ///< Receives the IR after each pass in `dump_after`.
  DataEncoding encoding;  ///< The levels of a fit. Coded data take these codes, and reject other levels.
  Derivation derivation;
};

/// A variable without tuples, or one leaf field of a variable that has them.
struct OutputArray {
  std::string name;  ///< `y`, or `pair.2`.
  bool is_integer = false;
  std::vector<std::int64_t> shape;  ///< The dimensions of any enclosing arrays of tuples come first.
  /// An element's column is `first_column` plus the dot product of its 0-based indices with `strides`.
  std::size_t first_column = 0;
  std::vector<std::int64_t> strides;
};

/// An output variable, which occupies a contiguous range of columns.
struct OutputVariable {
  std::string name;
  Block block = Block::Parameters;
  std::size_t first_column = 0;
  std::size_t column_count = 0;
  std::vector<OutputArray> arrays;
};

/// The orders differ for a multidimensional array, or an array of vectors or matrices.
enum class NameOrder {
  Point,  ///< The order of the coordinates of an unconstrained point.
  Stan,   ///< The first index fastest, as CmdStan and BridgeStan list them.
};

/// A program bound to its data. Machine code is compiled lazily. Safe to share between threads.
class Model {
 public:
  /// Deduces the sizes that are not given, validates `data` and runs transformed data. Throws `Error` on
  /// failure, with a diagnostic for every problem in `data`. If `data` is moved in, it is freed once bound.
  Model(const Program& program, Data data, ModelOptions options = {});

  /// Returns the same program and options with other `data`, and `seed` for transformed data. Models derived
  /// from one another share identical machine code, so this is faster than constructing a new model.
  [[nodiscard]] Model with_data(Data data, std::uint64_t seed) const;
  /// Returns this model with its data recoded to the levels of a fit. Throws `Error` for a level that
  /// `encoding` lacks, for listed levels that conflict with it, and for a coded column whose levels are
  /// neither listed nor in it.
  [[nodiscard]] Model with_encoding(const DataEncoding& encoding) const;
  /// Returns the same program, data and other options with `derivation` in place of this model's.
  [[nodiscard]] Model with_derivation(const Derivation& derivation) const;

  [[nodiscard]] const Program& program() const;
  [[nodiscard]] const ModelOptions& options() const;
  /// Returns a copy of the values bound to the data block. With `program` and `options` it constructs the
  /// same model.
  [[nodiscard]] Data data() const;
  /// Returns the levels of the bound data, and the sizes that were deduced from them.
  [[nodiscard]] const DataEncoding& encoding() const;

  /// Returns a formatted summary of the source of each data variable, and of unused inputs. Empty if there
  /// are no data.
  [[nodiscard]] const std::string& data_account() const;
  /// Returns the source file's name without its extension.
  [[nodiscard]] const std::string& name() const;
  /// Returns the hash of the main source file and all included files, followed by `Derivation::format`.
  [[nodiscard]] std::string fingerprint() const;
  /// Returns the hash of the values bound to the data block, whatever their source, and of the seed if
  /// transformed data draws random numbers.
  [[nodiscard]] const std::string& data_fingerprint() const;
  /// Returns the number of unconstrained coordinates.
  [[nodiscard]] std::size_t dimension() const;
  /// Returns the number of elements of integer parameters, which have columns but no coordinates.
  [[nodiscard]] std::size_t integer_count() const;
  [[nodiscard]] const std::vector<OutputVariable>& variables() const;
  /// Returns the names of the output columns, in the format and order of Stan CSV.
  [[nodiscard]] const std::vector<std::string>& column_names() const;
  /// Returns the number of columns up to the end of the block `last`.
  [[nodiscard]] std::size_t column_count(Block last = Block::GeneratedQuantities) const;
  /// Returns the names of the unconstrained coordinates, in the format of column names.
  [[nodiscard]] std::vector<std::string> unconstrained_names(NameOrder order = NameOrder::Point) const;

  /// Returns an evaluator whose `log_density_gradient` uses `terms`, and which keeps the model alive. Long
  /// loops run on `threads` threads, with identical results. A non-null `cancel` overrides the model's flag.
  [[nodiscard]] std::unique_ptr<Evaluator> evaluator(DensityTerms terms = {}, int threads = 1,
                                                     const std::atomic<bool>* cancel = nullptr) const;

 private:
  friend struct ModelAccess;
  struct State;
  explicit Model(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace ppc
#pragma GCC visibility pop

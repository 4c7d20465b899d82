#pragma once
#include "ppc/data.h"
#include "runtime/model/inputs_declared.h"

namespace ppc::model {

struct DeducedSize {
  std::string reason;                   ///< Such as "the size of y".
  std::optional<DataValue> overridden;  ///< A column of the same name, without its elements.
  bool is_from_levels = false;
};
using DeducedSizes = std::map<std::string, DeducedSize, std::less<>>;

/// Adds to `data` each int that is not given, or given only as a column, and that the other data determine:
/// by their sizes, as the upper bound of codes, or as a size in `encoding`. Binding checks that all the sizes
/// then agree.
[[nodiscard]] DeducedSizes deduce_sizes(std::span<const DeclaredInput> inputs, Data& data,
                                        const DataEncoding& encoding);

/// Codes that share an upper bound index the same groups. Describes a level or a code that the last of
/// `inputs` uses differently from another column with its bound, if there is one.
[[nodiscard]] std::optional<std::string> find_code_conflict(std::span<const DeclaredInput> inputs,
                                                            const Data& data);

/// Dropping a table's rows renumbers the others. Describes how `input` depends on that numbering, if it is
/// sized like the rows but comes from another source, or if it holds their indices.
[[nodiscard]] std::optional<std::string> find_dropped_row_conflict(std::span<const DeclaredInput> inputs,
                                                                   const DeclaredInput& input,
                                                                   const Data& data);

}  // namespace ppc::model

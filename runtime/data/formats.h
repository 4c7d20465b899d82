#pragma once
#include "ppc/data.h"
#include "runtime/data/input.h"

namespace ppc::data {

enum class Format { Json, RDump, Table };

/// Returns the format that the extension of `file` indicates, ignoring case. The default is JSON.
[[nodiscard]] Format detect_format(const std::filesystem::path& file);

/// If `name` is empty, the text is an object of variables. Otherwise it is the value of the variable `name`.
[[nodiscard]] Data read_json(Input& input, const std::string& name = {});
[[nodiscard]] Data read_r_dump(Input& input);

}  // namespace ppc::data

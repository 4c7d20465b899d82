#include "support/read_text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "ppc/error.h"

namespace ppc {

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (std::array<char, 8192> chunk; stream && text.size() < max_bytes;) {
    stream.read(chunk.data(), static_cast<std::streamsize>(std::min(chunk.size(), max_bytes - text.size())));
    text.append(chunk.data(), stream.gcount());
  }
  if (!stream && !stream.eof()) throw_read_error(file, errno);
  return text;
}

void throw_read_error(const std::filesystem::path& file, int error_number) {
  throw Error(
      Diagnostic{.code = DiagnosticCode::File,
                 .span = {file.string()},
                 .message = "cannot read the file: " + std::generic_category().message(error_number)});
}

}  // namespace ppc

#include "support/fingerprint.h"

#include <fmt/core.h>
#include <llvm/Support/xxhash.h>

namespace ppc {

std::string fingerprint(std::string_view bytes) {
  return fmt::format("{:016x}", llvm::xxh3_64bits(llvm::StringRef(bytes)));
}

}  // namespace ppc

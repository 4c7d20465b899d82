#include "runtime/driver/platform.h"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <span>

#include "compiler/codegen/host.h"
#include "ppc/version.h"
#include "support/fingerprint.h"

namespace ppc {
namespace {

/// Returns the ELF notes of the executable or library that contains this code, including its build id.
std::string read_build_notes() {
  const auto visit = [](dl_phdr_info* binary, std::size_t, void* result) {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(&read_build_notes) - binary->dlpi_addr;
    const std::span segments(binary->dlpi_phdr, binary->dlpi_phnum);
    if (std::ranges::none_of(segments, [&](const auto& s) { return address - s.p_vaddr < s.p_memsz; }))
      return 0;
    for (const auto& segment : segments) {
      if (segment.p_type != PT_NOTE) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* const note = reinterpret_cast<const char*>(binary->dlpi_addr + segment.p_vaddr);
      static_cast<std::string*>(result)->append(note, segment.p_filesz);
    }
    return 1;
  };
  std::string notes;
  dl_iterate_phdr(visit, &notes);
  return notes;
}

}  // namespace

std::string compute_platform_fingerprint(const Model& model) {
  const ModelOptions& options = model.options();
  return fingerprint(fmt::format("{} {} {} {} {}", version(), read_build_notes(), describe_host(),
                                 options.optimize,
                                 options.vector_width > 0 ? options.vector_width : get_host_vector_width()));
}

}  // namespace ppc

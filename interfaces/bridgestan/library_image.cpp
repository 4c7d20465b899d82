#include "interfaces/bridgestan/library_image.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <span>

#include "interfaces/bridgestan/runtime.h"
#include "ppc/files.h"
#include "ppc/version.h"

namespace ppc::bridgestan {
namespace {

namespace fs = std::filesystem;

/// Returns the directory of libppc, which is located by the address of its version string.
fs::path get_library_directory() {
  Dl_info library{};
  dladdr(version().data(), &library);
  return fs::canonical(library.dli_fname).parent_path();
}

/// Appends `contents` to an ELF image, as its last loaded segment. It reuses the program header (for the
/// loader) and the section header (for `strip`) of the build id, which neither needs.
void append_segment(std::string& image, std::string_view contents) {
  constexpr std::size_t kPage = 4096;
  const auto to_page = [](std::size_t offset) { return (offset + kPage - 1) / kPage * kPage; };
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image.data());
  const std::span segments(reinterpret_cast<Elf64_Phdr*>(image.data() + header.e_phoff), header.e_phnum);
  const std::span sections(reinterpret_cast<Elf64_Shdr*>(image.data() + header.e_shoff), header.e_shnum);
  std::size_t end = 0;
  for (const Elf64_Phdr& segment : segments) end = std::max(end, segment.p_vaddr + segment.p_memsz);

  Elf64_Phdr& segment = *std::ranges::find(segments, Elf64_Word{PT_NOTE}, &Elf64_Phdr::p_type);
  Elf64_Shdr& section = *std::ranges::find(sections, segment.p_vaddr, &Elf64_Shdr::sh_addr);
  segment.p_type = PT_LOAD;
  segment.p_align = kPage;
  section.sh_type = SHT_PROGBITS;
  section.sh_offset = segment.p_offset = to_page(image.size());
  section.sh_addr = segment.p_vaddr = segment.p_paddr = to_page(end);
  section.sh_size = segment.p_filesz = segment.p_memsz = contents.size();
  image.resize(segment.p_offset);
  image += contents;
}

}  // namespace

std::string build_library_image(const Program& program, const std::string& name) {
  std::string image = read_text(get_library_directory() / "libppc_bridgestan_blank.so");
  const std::string runtime = get_library_directory() / PPC_BRIDGESTAN_RUNTIME;
  append_segment(image,
                 std::string(PPC_BRIDGESTAN_MARK) + '\0' + runtime + '\0' + name + '\0' + program.bundle());
  return image;
}

}  // namespace ppc::bridgestan

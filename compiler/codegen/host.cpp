#include "compiler/codegen/host.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/TargetParser/Host.h>

#include "support/x86.h"

namespace ppc {

std::string describe_host() {
  return fmt::format("{}, level {}, glibc {}", llvm::sys::getHostCPUName().str(),
                     static_cast<int>(x86::get_host_level()), gnu_get_libc_version());
}

int get_host_vector_width() { return 2 << static_cast<int>(x86::get_host_level()); }

bool host_has_fma() { return x86::get_host_level() >= x86::Level::Avx2; }

bool host_has_lane_masks() { return x86::get_host_level() == x86::Level::Avx512; }

llvm::Value* host_scale_by_power_of_two(llvm::IRBuilderBase& b, llvm::Value* x, llvm::Value* n) {
  constexpr unsigned kLanes = 8;
  constexpr int kCurrentRounding = 4;
  const unsigned width = llvm::cast<llvm::FixedVectorType>(x->getType())->getNumElements();
  if (!host_has_lane_masks() || width < kLanes) return nullptr;
  llvm::SmallVector<llvm::Value*> parts;
  for (unsigned first = 0; first < width; first += kLanes) {
    const auto part = [&](llvm::Value* v) {
      return b.CreateShuffleVector(v, llvm::createSequentialMask(first, kLanes, 0));
    };
    parts.push_back(
        b.CreateIntrinsic(llvm::Intrinsic::x86_avx512_mask_scalef_pd_512,
                          {part(x), part(n), part(x), b.getInt8(0xff), b.getInt32(kCurrentRounding)}));
  }
  return parts.size() == 1 ? parts[0] : llvm::concatenateVectors(b, parts);
}

void* find_vector_function(std::string_view name, int arity, int width) {
  static void* const library = dlopen("libmvec.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  const char instruction_set = width == 8 ? 'e' : width == 4 ? 'd' : 'b';
  return dlsym(library,
               fmt::format("_ZGV{}N{}{}_{}", instruction_set, width, std::string(arity, 'v'), name).c_str());
}

}  // namespace ppc

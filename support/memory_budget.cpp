#include "support/memory_budget.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace ppc::abi {

std::size_t read_cgroup_memory_limit(std::istream& membership, const std::filesystem::path& root) {
  std::size_t min_limit = std::numeric_limits<std::size_t>::max();
  for (std::string id, controllers, path; std::getline(membership, id, ':') &&
                                          std::getline(membership, controllers, ':') &&
                                          std::getline(membership, path);) {
    // cgroup v2 has a single hierarchy, with an empty controller list.
    if (!controllers.empty() && controllers != "memory") continue;
    std::filesystem::path group = root / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      group /= part.relative_path();
      std::ifstream file(group / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t bytes = 0; file >> bytes) min_limit = std::min(min_limit, bytes);
    }
  }
  return min_limit;
}

std::size_t get_memory_budget() {
  static const std::size_t bytes = [] {
    std::ifstream membership("/proc/self/cgroup");
    const std::size_t physical_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return std::min(physical_bytes, read_cgroup_memory_limit(membership, "/sys/fs/cgroup")) / 4 * 3;
  }();
  return bytes;
}

}  // namespace ppc::abi

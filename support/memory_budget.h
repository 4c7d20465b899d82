#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>

namespace ppc::abi {

/// Returns three quarters of the physical memory or of the cgroup limit, whichever is lower, in bytes. The
/// kernel would overcommit beyond that, and then kill the process.
[[nodiscard]] std::size_t get_memory_budget();

/// Returns the lowest memory limit, in bytes, of the cgroups that `membership` lists and of their ancestors.
/// `membership` has the format of /proc/self/cgroup, and `root` the layout of /sys/fs/cgroup.
[[nodiscard]] std::size_t read_cgroup_memory_limit(std::istream& membership,
                                                   const std::filesystem::path& root);

}  // namespace ppc::abi

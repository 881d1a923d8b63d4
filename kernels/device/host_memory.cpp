#include "kernels/device/host_memory.hpp"

#include <algorithm>
#include <fstream>

#include <unistd.h>

namespace tetrefine::cpu {
namespace {

std::size_t available_memory(const std::string& root) {
  std::ifstream figures(root + "/proc/meminfo");
  std::string word;
  while (figures >> word && word != "MemAvailable:") {
  }
  if (std::size_t kibibytes = 0; figures >> kibibytes) return kibibytes * 1024;
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

/// Lowers `bytes` to the limit in `file` of a group and of each group above it.
void obey_limits(const std::string& mount, std::string group, const char* file,
                 std::size_t& bytes) {
  for (;; group.erase(std::min(group.rfind('/'), group.size() - 1))) {
    if (std::size_t limit = 0; std::ifstream(mount + group + file) >> limit)
      bytes = std::min(bytes, limit);
    if (group.empty()) return;
  }
}

}  // namespace

std::size_t usable_memory(const std::string& root) {
  std::size_t bytes = available_memory(root);
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is a number, the controllers and the group. Version 2 names no controllers.
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    if (controllers.empty()) obey_limits(root + "/sys/fs/cgroup", group, "/memory.max", bytes);
    if (controllers == "memory")
      obey_limits(root + "/sys/fs/cgroup/memory", group, "/memory.limit_in_bytes", bytes);
  }
  return bytes;
}

}  // namespace tetrefine::cpu

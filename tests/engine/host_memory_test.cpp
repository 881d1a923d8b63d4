#include "kernels/device/host_memory.hpp"

#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>
#include <unistd.h>

namespace tetrefine::testing {
namespace {

TEST(HostMemory, IsTheLeastOfWhatIsFreeAndOfTheLimitsAboveTheProcess) {
  const std::string root = ::testing::TempDir() + "host-memory-" + std::to_string(getpid());
  const auto put = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text;
  };
  put("/proc/meminfo", "MemTotal: 64 kB\nMemAvailable: 8 kB\n");
  EXPECT_EQ(cpu::usable_memory(root), 8192U);

  put("/proc/self/cgroup", "4:memory:/batch\n0::/job/step\n");
  put("/sys/fs/cgroup/job/step/memory.max", "max\n");
  put("/sys/fs/cgroup/job/memory.max", "5000\n");
  put("/sys/fs/cgroup/other/memory.max", "1\n");
  EXPECT_EQ(cpu::usable_memory(root), 5000U);
  put("/sys/fs/cgroup/memory.max", "4000\n");
  EXPECT_EQ(cpu::usable_memory(root), 4000U);
  put("/sys/fs/cgroup/memory/batch/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(cpu::usable_memory(root), 3000U);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace tetrefine::testing

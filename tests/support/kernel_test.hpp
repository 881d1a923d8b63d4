#pragma once

// Tests of kernels are compiled once for each back end, like the kernels themselves.

#include <memory>

#include <gtest/gtest.h>

#include "apps/shapes/shapes.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

class KernelTest : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const auto reason = Device::why_unavailable()) GTEST_SKIP() << "No GPU: " << *reason;
    device_ = std::make_shared<Device>(ContextOptions{});
  }

  [[nodiscard]] Device& device() { return *device_; }

 private:
  std::shared_ptr<Device> device_;
};

using CpuKernels = KernelTest;
using CudaKernels = KernelTest;

}  // namespace tetrefine::BACKEND

#ifdef __CUDACC__
#define KERNEL_TEST(name) TEST_F(CudaKernels, name)
#else
#define KERNEL_TEST(name) TEST_F(CpuKernels, name)
#endif

#pragma once

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace tetrefine::bench {

/// Names the work of its lifetime for NVIDIA's profilers, where their header is found.
class ProfiledRange {
 public:
#ifdef NVTX_VERSION
  explicit ProfiledRange(const char* name) { nvtxRangePushA(name); }
  ~ProfiledRange() { nvtxRangePop(); }
#else
  explicit ProfiledRange(const char* /*name*/) {}
#endif
  ProfiledRange(const ProfiledRange&) = delete;
  ProfiledRange& operator=(const ProfiledRange&) = delete;
};

}  // namespace tetrefine::bench

#pragma once

#include <cstddef>
#include <memory>

#include <sys/mman.h>

namespace tetrefine::detail {

/// Reserves room in a vector or string, in huge pages where the system grants them on request.
/// Faulting small pages in one by one takes longer than filling them.
template <typename Container>
void reserve_in_huge_pages(Container& container, std::size_t count) {
  container.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page_bytes = std::size_t{2} << 20;
  void* start = container.data();
  std::size_t bytes = count * sizeof(typename Container::value_type);
  if (std::align(page_bytes, page_bytes, start, bytes) != nullptr) {
    ::madvise(start, bytes - bytes % page_bytes, MADV_HUGEPAGE);
  }
#endif
}

template <typename Container>
void resize_in_huge_pages(Container& container, std::size_t count) {
  reserve_in_huge_pages(container, count);
  container.resize(count);
}

}  // namespace tetrefine::detail

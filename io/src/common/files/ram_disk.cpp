#include "common/files/ram_disk.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/files/parallel.hpp"

namespace tetrefine::io {
namespace {

/// A whole number of pages, of any size.
constexpr std::size_t share_bytes = std::size_t{1} << 19;
/// A thread gets half as far with a mapping as with `write`.
constexpr std::size_t least_threads = 4;
/// MADV_POPULATE_WRITE, which older headers lack and kernels before 5.14 refuse.
constexpr int populate_for_writing = 23;

bool is_on_ram_disk(int descriptor) {
  struct statfs system {};
  return ::fstatfs(descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

bool copy_through_mapping(int descriptor, off_t position, std::string_view bytes) {
  const std::size_t lead = static_cast<std::size_t>(position) % share_bytes;
  const std::size_t size = lead + bytes.size();
  void* const address = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                               position - static_cast<off_t>(lead));
  if (address == MAP_FAILED) return false;
  const auto unmap = [size](char* start) { ::munmap(start, size); };
  const std::unique_ptr<char, decltype(unmap)> mapping(static_cast<char*>(address), unmap);

  std::atomic<bool> has_room = true;
  for_each_range(size, share_bytes, [&](std::size_t begin, std::size_t end) {
    char* const share = mapping.get() + begin;
    // On a full disk this fails, where touching the pages would raise SIGBUS.
    if (!has_room || ::madvise(share, end - begin, populate_for_writing) != 0) {
      has_room = false;
      return;
    }
    const std::size_t first = std::max(begin, lead);
    std::memcpy(mapping.get() + first, bytes.data() + (first - lead), end - first);
    // The file keeps the pages. This spares `munmap` from letting go of them all on one thread.
    ::madvise(share, end - begin, MADV_DONTNEED);
  });
  return has_room;
}

}  // namespace

bool append_to_ram_disk(int descriptor, std::string_view bytes) {
  if (bytes.size() < 2 * least_threads * share_bytes) return false;
  if (count_threads() < least_threads || !is_on_ram_disk(descriptor)) return false;
  const off_t position = ::lseek(descriptor, 0, SEEK_CUR);
  const off_t end = position + static_cast<off_t>(bytes.size());
  return position >= 0 && ::ftruncate(descriptor, end) == 0 &&
         copy_through_mapping(descriptor, position, bytes) &&
         ::lseek(descriptor, end, SEEK_SET) == end;
}

}  // namespace tetrefine::io

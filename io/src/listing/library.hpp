#pragma once

#include <functional>
#include <mutex>

#include "listing/listing.hpp"

/// Calls into HDF5, netCDF and CGNS, which trust their files and are not made for threads.
namespace tetrefine::io {

/// Hold it during any such call.
[[nodiscard]] std::unique_lock<std::mutex> lock_libraries();

/// Lists the file, with its companions, in a child process. So if damage makes a library crash,
/// loop or print, that only gives a message. `list` must start no threads.
[[nodiscard]] Listing list_apart(const FileContext& file,
                                 std::span<const std::filesystem::path> companions,
                                 Listing (*list)(const FileContext&, Allowance&));

/// So many values, if the allowance has room for them.
template <typename Value>
std::vector<Value> allowed_array(Allowance& allowance, std::int64_t count, std::int64_t each = 1) {
  allowance.spend(each, sizeof(Value), "its arrays");
  allowance.spend(count, each * sizeof(Value), "its arrays");
  return std::vector<Value>(count * each);
}

/// For a library that writes only to a name. That name exists only while the file is opened.
class ScratchFile {
 public:
  /// `open(path)` has the library make the file.
  ScratchFile(const FileContext& file, const std::function<void(const char*)>& open);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// Call it when the library has closed the file.
  [[nodiscard]] std::vector<OutputFile> stage() const;

 private:
  const FileContext& file_;
  int descriptor_ = -1;
};

}  // namespace tetrefine::io

#pragma once

#include <cstddef>
#include <string_view>

#include "common/files/file_context.hpp"

/// What keeps the time and memory of every reader in proportion to its file.
namespace tetrefine::io {

/// Of the nodes or of one kind of element, and also the most columns of a table.
inline constexpr std::size_t max_fields = std::size_t{1} << 14;
inline constexpr std::size_t max_groups_per_element = std::size_t{1} << 12;

inline void check_field_count(const FileContext& file, std::size_t count,
                              std::string_view noun = "field") {
  if (count > max_fields)
    file.fail("there are {} {}s, and the limit is {}", count, noun, max_fields);
}

inline void check_group_count(const FileContext& file, std::size_t count) {
  if (count <= max_groups_per_element) return;
  file.fail("an element is in {} groups, and the limit is {}", count, max_groups_per_element);
}

/// Bounds what a file unfolds to by compression, repetition, or values that it leaves implied.
class Allowance {
 public:
  Allowance(const FileContext& file, std::size_t file_bytes) : file_(file) { add_file(file_bytes); }

  void add_file(std::size_t bytes) { left_ += max_growth * bytes; }

  /// Call before the work. The cause is a plural, such as "its instances".
  void spend(std::size_t count, std::size_t bytes_each, std::string_view cause) {
    if (bytes_each > 0 && count > left_ / bytes_each) {
      file_.fail("{} unfold the file to more than {} times its size, which is the limit", cause,
                 max_growth);
    }
    left_ -= count * bytes_each;
  }

 private:
  static constexpr std::size_t max_growth = 1024;

  const FileContext& file_;
  std::size_t left_ = std::size_t{1} << 20;
};

}  // namespace tetrefine::io

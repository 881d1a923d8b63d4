#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/files/file_context.hpp"

namespace tetrefine::io {

/// The standard hash is the number itself, so evenly spaced numbers could all share a bucket.
/// Neighbours stay neighbours here, which keeps a run of large numbers in the cache.
struct NumberHash {
  std::size_t operator()(std::int64_t number) const noexcept {
    const auto bits = static_cast<std::uint64_t>(number);
    const std::uint64_t mixed = (bits >> 8) * 0x9E3779B97F4A7C15;
    return (mixed ^ (mixed >> 29)) + (bits & 0xFF);
  }
};

/// The numbers that have been met among about `count`, which may be sparse.
class NumberSet {
 public:
  explicit NumberSet(std::size_t count) : small_(8 * count) {}

  /// Returns whether it is new.
  bool insert(std::int64_t number) {
    const auto place = static_cast<std::uint64_t>(number);
    if (place >= small_.size()) return large_.insert(number).second;
    if (small_[place]) return false;
    return small_[place] = true;
  }

 private:
  std::vector<bool> small_;
  std::unordered_set<std::int64_t, NumberHash> large_;
};

/// Finds a node or element by its number in a file. The numbers may be sparse and in any order.
class NumberIndex {
 public:
  NumberIndex() = default;
  /// Throws if a number repeats, calling its owner by the noun.
  NumberIndex(const FileContext& file, std::span<const std::int64_t> numbers,
              std::string_view noun);

  /// The position of the number, or `no_index`.
  [[nodiscard]] Index find(std::int64_t number) const {
    if (is_small(number)) return small_[static_cast<std::size_t>(number)];
    const auto found = large_.find(number);
    return found == large_.end() ? no_index : found->second;
  }

 private:
  [[nodiscard]] bool is_small(std::int64_t number) const {
    return static_cast<std::uint64_t>(number) < small_.size();
  }

  std::vector<Index> small_;
  std::unordered_map<std::int64_t, Index, NumberHash> large_;
};

}  // namespace tetrefine::io

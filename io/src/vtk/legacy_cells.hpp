#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "vtk/legacy_values.hpp"

namespace tetrefine::io::vtk {

/// Goes through the cells of a file, in either of its layouts.
class CellCursor {
 public:
  /// Each list begins with its length.
  explicit CellCursor(const LegacyValues& lists)
      : nodes_(lists), node_type_(lists.type_named("int")) {}
  CellCursor(const LegacyValues& offsets, const LegacyType& offset_type, const LegacyValues& nodes,
             const LegacyType& node_type)
      : nodes_(nodes), node_type_(node_type), offsets_(offsets), offset_type_(&offset_type) {
    if (offsets_->integer(offset_type) != 0) offsets_->fail("the first offset is not 0");
  }

  /// Also a polyhedron's counts of faces and corners.
  const std::vector<std::int64_t>& next() {
    list_.resize(nodes_.checked_count(next_length(), 1, "node"));
    for (std::int64_t& value : list_) {
      value = nodes_.integer(node_type_);
      // VTK reads this layout as `int`, and drops all cells without a word if one does not fit.
      if (!offsets_ && !std::in_range<int>(value)) {
        nodes_.fail("the node index {} is out of range", value);
      }
    }
    values_read_ += list_.size() + (offsets_ ? 0 : 1);
    return list_;
  }

  [[nodiscard]] std::size_t values_read() const { return values_read_; }
  [[nodiscard]] std::size_t bytes_left() const { return nodes_.bytes_left(); }

 private:
  std::int64_t next_length() {
    if (!offsets_) return nodes_.integer(node_type_);
    const std::int64_t start = static_cast<std::int64_t>(values_read_);
    const std::int64_t end = offsets_->integer(*offset_type_);
    if (end < start) offsets_->fail("the offset {} is less than the one before", end);
    return end - start;
  }

  LegacyValues nodes_;
  const LegacyType& node_type_;
  std::optional<LegacyValues> offsets_;
  const LegacyType* offset_type_ = nullptr;
  std::vector<std::int64_t> list_;
  std::size_t values_read_ = 0;
};

}  // namespace tetrefine::io::vtk

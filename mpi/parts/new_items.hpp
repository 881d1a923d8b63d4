#pragma once

// Each rank numbers and labels its new items as if it had the whole mesh. This sets that right.

#include <map>
#include <set>

#include "mpi/ranks/sharing.hpp"

namespace tetrefine::mpi {

class NewItems {
 public:
  NewItems() = default;
  /// Notes how unified pieces stand before any step, and has each number on from the highest of
  /// all.
  NewItems(Ranks& ranks, MeshData& data, std::int64_t highest_vertex_id);

  /// Whether the mesh has fields of `FieldKind::boundary_label`. Only then are flags needed.
  [[nodiscard]] bool has_labels() const { return !inner_labels_.empty(); }
  void note_inner_labels(Ranks& ranks, const MeshData& data,
                         const std::vector<std::uint8_t>& is_on_boundary);

  void settle(Ranks& ranks, const Sharing& sharing, MeshData& data,
              const std::vector<std::uint8_t>& is_on_boundary) const;

 private:
  void confine_labels(MeshData& data, const std::vector<std::uint8_t>& is_on_boundary) const;

  std::int64_t highest_vertex_id_ = 0;
  /// By whether they are on vertices, and by name.
  std::map<std::pair<bool, std::string>, std::int64_t> highest_ids_;
  /// By name, for each column: the labels off the boundary.
  std::map<std::string, std::vector<std::set<std::int64_t>>> inner_labels_;
};

}  // namespace tetrefine::mpi

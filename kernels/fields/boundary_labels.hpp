#pragma once

// Integers on vertices that label surfaces, and so must not spread from them.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// The distinct labels of one column that the vertices off the boundary have, ascending.
struct InnerLabels {
  Buffer<std::int64_t> off_boundary;
  Buffer<std::int64_t> off_surfaces;
};

/// How far inside each vertex lies.
class Depths {
 public:
  static constexpr Index on_boundary = 0;
  /// On an interface or a stored element.
  static constexpr Index on_surface = 1;
  static constexpr Index inside = 2;

  explicit Depths(DeviceMesh& mesh);

  /// The labels of the vertices that lie this deep or deeper.
  [[nodiscard]] Buffer<std::int64_t> labels_from(Index depth, const DeviceField& field,
                                                 size_t column) const;
  [[nodiscard]] InnerLabels inner_labels(const DeviceField& field, size_t column) const;

  /// Whether the vertices inside all have one label, or have none that the boundary has.
  [[nodiscard]] bool set_boundary_apart(const DeviceField& field, size_t column) const;

  /// A new vertex, whose `old` is 0, loses a label that none as deep had `before`. It takes the one
  /// that all those inside shared, or else 0.
  void confine(DeviceField& field, size_t column, const InnerLabels& before,
               Span<const Index> old) const;

 private:
  Device& device_;
  /// `no_index` for a vertex of no element.
  Buffer<Index> depths_;
};

}  // namespace tetrefine::BACKEND

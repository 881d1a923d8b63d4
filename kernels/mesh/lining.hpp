#pragma once

// A curved mesh lists all its surface faces and ridge edges, each with the part of the `Surface`
// that it stands for. Rounds edit the lists as they do the stored elements.

#include <memory>

#include "kernels/mesh/stored_simplices.hpp"

namespace tetrefine::BACKEND {

class Surface;

/// A patch, or with this bit a ridge from one corner to the next.
using SurfacePart = Index;
inline constexpr SurfacePart ridge_bit = SurfacePart{1} << 31;

/// Values of `Label::landing`.
namespace landing {
/// It has not been projected yet, or is on no surface.
inline constexpr Index due = 0;
inline constexpr Index stranded = 1;
inline constexpr Index done = 2;
/// Ridges meet, end or turn at it, so it stays.
inline constexpr Index corner = 3;
}  // namespace landing

/// The ridge edges, and then the facets. An element that a round has removed has no vertex.
struct LiningView {
  Span<const Simplex> ridges;
  Span<const Simplex> facets;
  Span<const SurfacePart> ridge_parts;
  Span<const SurfacePart> facet_parts;
  SimplexTableView facet_table;

  [[nodiscard]] HOST_DEVICE size_t size() const { return ridges.size() + facets.size(); }
  DEVICE Simplex operator[](Index i) const {
    return i < ridges.size() ? ridges[i] : facets[i - ridges.size()];
  }
  [[nodiscard]] DEVICE SurfacePart part_of(Index i) const {
    return i < ridges.size() ? ridge_parts[i] : facet_parts[i - ridges.size()];
  }
  /// `no_index` if the face is no facet.
  [[nodiscard]] DEVICE Index find(const Simplex& face) const {
    const Index facet = facet_table.find(sorted(face));
    return facet == no_index ? no_index : static_cast<Index>(ridges.size()) + facet;
  }
};

struct Lining {
  /// The `Label::tag` of each is its `SurfacePart`.
  StoredSimplices facets;
  StoredSimplices ridges;
  std::shared_ptr<Surface> surface;

  [[nodiscard]] LiningView view() const {
    return {ridges.simplices.view(), facets.simplices.view(), ridges.attributes[Label::tag].view(),
            facets.attributes[Label::tag].view(), facets.table.view()};
  }
};

}  // namespace tetrefine::BACKEND

#pragma once

// The facets and arcs of a `Surface` that one part of a mesh needs, in a form that can travel.

#include "kernels/surface/surface.hpp"

namespace tetrefine::BACKEND {

/// On the host. All numbers are those of the whole.
struct Excerpt {
  struct FacetEntry {
    Index number;
    Facet facet;
    Point corners[3];
    Point bends[3];
    Quadric quadric;
  };
  struct ArcEntry {
    Index number;
    Arc arc;
    Point ends[2];
  };
  std::vector<FacetEntry> facets;
  std::vector<ArcEntry> arcs;

  /// In a surface that was made of it, the facet of this number, or `no_index`.
  [[nodiscard]] Index position_of(Index facet) const;
};

/// All of a surface, in its order.
[[nodiscard]] std::shared_ptr<const Excerpt> contents_of(const Surface& surface);

/// What the pieces may be projected onto, and so may any that replace them.
[[nodiscard]] Excerpt excerpt_for(Device& device, const Surface& surface, const Excerpt& contents,
                                  Span<const Piece> pieces);

/// Of the same whole as `like`. The entries may repeat, in any order.
[[nodiscard]] std::shared_ptr<Surface> surface_from(Device& device, const Surface& like,
                                                    Excerpt excerpt);

}  // namespace tetrefine::BACKEND
